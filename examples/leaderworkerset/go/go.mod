module example.com/leaderworkerset

go 1.24

require wasmada.io/sdk/wasmada v0.1.0

replace wasmada.io/sdk/wasmada => ../../../plugins/sdk-go
