# Lets a member's controller own a field, which the control plane would otherwise revert.
apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata:
  name: rollout-pause
spec:
  module: builtin:rules
  targets:
    - {apiVersion: argoproj.io/v1alpha1, kind: Rollout}
  config:
    retain:
      - path: spec.paused
---
# A kind without a status subresource loses its status on each update.
apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata:
  name: gateway-status
spec:
  module: builtin:rules
  targets:
    - {apiVersion: gateway.solo.io/v1, kind: VirtualService}
  config:
    retain:
      - path: status
