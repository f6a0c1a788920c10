apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata:
  name: "{{name}}"
spec:
  # `wasmada build` writes this file. For a cluster, `wasmada push` prints a manifest that
  # names the module in a registry.
  module: ./{{name}}.wasm
{{extends}}
