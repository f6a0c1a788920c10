module wasmada.io/sdk/wasmada

go 1.24
