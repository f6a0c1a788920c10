# Ships the Secret that a Deployment's annotation names, besides all that its pods need.
# The Deployment's PropagationPolicy must set `propagateDeps: true`.
apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata:
  name: extra-dependency
spec:
  module: builtin:rules
  targets:
    - {apiVersion: apps/v1, kind: Deployment}
  config:
    dependencies:
      - {apiVersion: v1, kind: Secret, name: 'metadata.annotations["example.io/licence"]'}
