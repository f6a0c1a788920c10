name: one member's failed renewal shows, with the earliest expiry
operation: AggregateStatus
desiredObj: &shop
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: shop, namespace: prod}
statusItems:
  - clusterName: east
    applied: true
    status:
      conditions: [{type: Ready, status: "True", reason: Ready, message: valid}]
      notAfter: "2026-06-01T00:00:00Z"
      revision: 4
  - clusterName: west
    applied: true
    status:
      conditions: [{type: Ready, status: "False", reason: Expired, message: expired}, {type: Issuing, status: "True", message: renewing}]
      notAfter: "2026-03-01T00:00:00Z"
      failedIssuanceAttempts: 3
output:
  aggregatedStatus:
    <<: *shop
    status:
      conditions:
        - {type: Issuing, status: "True", message: west=renewing}
        - {type: Ready, status: "False", reason: Expired, message: west=expired}
      notAfter: "2026-03-01T00:00:00Z"
      failedIssuanceAttempts: 3
---
name: the failures go once the member has recovered
operation: AggregateStatus
desiredObj: &shop
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: shop, namespace: prod}
  status: {failedIssuanceAttempts: 3, lastFailureTime: "2026-03-01T00:00:00Z"}
statusItems:
  - {clusterName: west, applied: true, status: {notAfter: "2026-06-01T00:00:00Z"}}
output:
  aggregatedStatus: {<<: *shop, status: {notAfter: "2026-06-01T00:00:00Z"}}
---
name: a certificate for the current spec is healthy
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: shop, namespace: prod, generation: 2}
  status: {conditions: [{type: Ready, status: "True", observedGeneration: 2}]}
output: {healthy: true}
---
name: one for the last spec is not
operation: InterpretHealth
observedObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: shop, namespace: prod, generation: 2}
  status: {conditions: [{type: Ready, status: "True", observedGeneration: 1}]}
output: {healthy: false}
---
name: an Issuer and a keystore's password travel
operation: InterpretDependency
desiredObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: shop, namespace: prod}
  spec:
    secretName: shop-tls
    issuerRef: {name: local}
    keystores: {jks: {create: true, passwordSecretRef: {name: jks, key: password}}}
output:
  dependencies:
    - {apiVersion: cert-manager.io/v1, kind: Issuer, namespace: prod, name: local}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: jks}
---
name: a ClusterIssuer is not taken for an Issuer
operation: InterpretDependency
desiredObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: shop, namespace: prod}
  spec:
    issuerRef: {kind: ClusterIssuer, name: public}
output:
  dependencies:
    - {apiVersion: cert-manager.io/v1, kind: ClusterIssuer, name: public}
---
name: nor is another project's Issuer
operation: InterpretDependency
desiredObj:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: shop, namespace: prod}
  spec:
    issuerRef: {group: vault.example.io, kind: Issuer, name: vault}
output:
  dependencies: []
