# Keeps a Deployment's status while an apply fails in one member.
# The hold belongs to the plugin that aggregates, so these rules stand in for Karmada's own.
apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata:
  name: hold-status
spec:
  module: builtin:rules
  targets:
    - {apiVersion: apps/v1, kind: Deployment}
  holdStatusWhileUnapplied: true
  config:
    aggregate:
      replicas: sum
      readyReplicas: sum
      updatedReplicas: sum
      availableReplicas: sum
      unavailableReplicas: sum
      observedGeneration: generation
