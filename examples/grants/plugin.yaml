# An Appliance's ConfigMaps go where it goes, those of other namespaces under their owners' grants.
apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata:
  name: appliance
spec:
  module: builtin:rules
  targets:
    - {apiVersion: example.io/v1, kind: Appliance}
  crossNamespaceDependencies: Grant
  config:
    dependencies:
      - apiVersion: v1
        kind: ConfigMap
        each: spec.disks[*]
        name: name
        namespace: namespace
