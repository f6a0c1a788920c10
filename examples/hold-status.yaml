# Keeps a Deployment's status while an apply fails in one member.
# The hold belongs to the plugin that aggregates, so this one answers in Karmada's place.
apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata:
  name: hold-status
spec:
  module: builtin:kubernetes
  targets:
    - {apiVersion: apps/v1, kind: Deployment}
  holdStatusWhileUnapplied: true
