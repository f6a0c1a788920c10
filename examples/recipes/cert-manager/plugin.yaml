# A Certificate's status, health and issuer. Its own Secret is written in each member, and is not shipped.
apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata:
  name: cert-manager
spec:
  module: builtin:rules
  targets:
    - {apiVersion: cert-manager.io/v1, kind: Certificate}
  config:
    aggregate:
      conditions: conditions
      notBefore: max
      notAfter: min
      renewalTime: min
      lastFailureTime: max
      failedIssuanceAttempts: max
    health: >
      self.?status.conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'True' &&
        c.?observedGeneration.orValue(0) == self.metadata.generation)
    dependencies:
      - apiVersion: cert-manager.io/v1
        kind: Issuer
        each: spec.issuerRef
        name: name
        if: ref.?group.orValue('') in ['', 'cert-manager.io'] && ref.?kind.orValue('') in ['', 'Issuer']
      - apiVersion: cert-manager.io/v1
        kind: ClusterIssuer
        each: spec.issuerRef
        name: name
        clusterScoped: true
        if: ref.?group.orValue('') in ['', 'cert-manager.io'] && ref.?kind.orValue('') == 'ClusterIssuer'
      - {apiVersion: v1, kind: Secret, name: spec.keystores.*.passwordSecretRef.name}
