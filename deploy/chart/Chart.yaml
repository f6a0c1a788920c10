apiVersion: v2
name: wasmada
description: Answers Karmada's resource-interpreter calls with sandboxed WebAssembly plugins
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [karmada, webassembly, resource-interpreter]
