apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata: {name: auto}
spec:
  module: builtin:auto
  targets: [{apiVersion: "*", kind: "*"}]
