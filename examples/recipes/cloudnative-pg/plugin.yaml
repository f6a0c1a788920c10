# A CloudNativePG Cluster's status, health, needs and usual references.
apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata:
  name: cloudnative-pg
spec:
  module: builtin:rules
  targets:
    - {apiVersion: postgresql.cnpg.io/v1, kind: Cluster}
  config:
    aggregate:
      conditions: conditions
      phase: {worst: ["*", Cluster in healthy state]}
      instances: sum
      readyInstances: sum
      image: agreed
      currentPrimary: agreed
    health: >
      self.?status.phase.orValue('') == 'Cluster in healthy state' &&
      self.?status.readyInstances.orValue(0) >= self.?spec.instances.orValue(1)
    replicas:
      path: spec.instances
      default: 1
      resources: spec.resources
      nodeSelector: spec.affinity.nodeSelector
      affinity: spec.affinity
      tolerations: spec.affinity.tolerations
    dependencies:
      - {apiVersion: v1, kind: Secret, name: spec.superuserSecret.name}
      - {apiVersion: v1, kind: Secret, name: spec.bootstrap.*.secret.name}
      - {apiVersion: v1, kind: Secret, name: 'spec.imagePullSecrets[*].name'}
      - {apiVersion: v1, kind: Secret, name: 'spec.managed.roles[*].passwordSecret.name'}
      - apiVersion: v1
        kind: Secret
        each: spec.backup.barmanObjectStore.s3Credentials.*
        name: name
        if: type(ref) == map
