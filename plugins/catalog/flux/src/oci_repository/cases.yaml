name: OCIRepository v1 depends on its proxy too
operation: InterpretDependency
desiredObj:
  apiVersion: source.toolkit.fluxcd.io/v1
  kind: OCIRepository
  metadata: {name: shop, namespace: prod}
  spec: {proxySecretRef: {name: proxy}, verify: {secretRef: {name: cosign}}}
output:
  dependencies:
    - {apiVersion: v1, kind: Secret, namespace: prod, name: cosign}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: proxy}
---
name: OCIRepository v1beta2 needs no account
description: Karmada's script answers otherwise.
operation: InterpretDependency
desiredObj:
  apiVersion: source.toolkit.fluxcd.io/v1beta2
  kind: OCIRepository
  metadata: {name: shop, namespace: prod}
  spec: {secretRef: {name: login}}
output: {dependencies: [{apiVersion: v1, kind: Secret, namespace: prod, name: login}]}
---
name: OCIRepository v1 depends on its root of trust
operation: InterpretDependency
desiredObj:
  apiVersion: source.toolkit.fluxcd.io/v1
  kind: OCIRepository
  metadata: {name: shop, namespace: prod}
  spec: {verify: {provider: cosign, trustedRootSecretRef: {name: root}}}
output:
  dependencies:
    - {apiVersion: v1, kind: Secret, namespace: prod, name: root}
---
name: OCIRepository v1beta2 depends on its proxy
description: Karmada's script answers otherwise.
operation: InterpretDependency
desiredObj:
  apiVersion: source.toolkit.fluxcd.io/v1beta2
  kind: OCIRepository
  metadata: {name: shop, namespace: prod}
  spec: {proxySecretRef: {name: proxy}, serviceAccountName: reader}
output:
  dependencies:
    - {apiVersion: v1, kind: Secret, namespace: prod, name: proxy}
    - {apiVersion: v1, kind: ServiceAccount, namespace: prod, name: reader}
