apiVersion: wasmada.io/v1alpha1
kind: DependencyGrant
metadata: {name: base-images, namespace: vendor}
spec:
  from: [{namespace: team-a}]
  to: [{apiVersion: v1, kind: ConfigMap, name: disk}]
