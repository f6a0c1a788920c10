# Ships the ConfigMaps that a Machine names, and whatever its launcher pod needs.
# The Machine's PropagationPolicy must set `propagateDeps: true`.
apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata:
  name: ship-references
spec:
  module: builtin:rules
  targets:
    - {apiVersion: example.io/v1, kind: Machine}
  # The default: a reference into another namespace fails the call, and shows in Events.
  crossNamespaceDependencies: Refuse
  config:
    dependencies:
      - apiVersion: v1
        kind: ConfigMap
        each: spec.disks[*].configMap
        name: name
        namespace: namespace
      - podTemplate: spec.launcher
