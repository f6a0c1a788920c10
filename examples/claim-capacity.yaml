# Shows the capacity and access modes of the members' claims on the template.
apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata:
  name: claim-capacity
spec:
  module: builtin:kubernetes
  targets:
    - {apiVersion: v1, kind: PersistentVolumeClaim}
