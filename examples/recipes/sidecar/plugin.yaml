# Keeps the containers and volumes that a member adds to the Deployments that have the label.
apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata:
  name: sidecar
spec:
  module: builtin:rules
  targets:
    - {apiVersion: apps/v1, kind: Deployment}
  config:
    retain:
      - path: spec.template.spec.containers[name]
        merge: true
        when: &injected {matchLabels: {sidecars: member}}
      - {path: 'spec.template.spec.initContainers[name]', merge: true, when: *injected}
      - {path: 'spec.template.spec.volumes[name]', merge: true, when: *injected}
