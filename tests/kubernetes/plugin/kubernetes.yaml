apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata:
  name: kubernetes
spec:
  module: builtin:kubernetes
