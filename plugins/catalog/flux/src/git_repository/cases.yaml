name: GitRepository is not ready while one member is not
description: Karmada's script answers otherwise.
operation: AggregateStatus
desiredObj:
  apiVersion: source.toolkit.fluxcd.io/v1
  kind: GitRepository
  metadata: {name: shop, namespace: prod, generation: 4}
statusItems:
  - clusterName: east
    applied: true
    status:
      generation: 2
      observedGeneration: 2
      resourceTemplateGeneration: 4
      artifact: {revision: main}
      conditions: [{type: Ready, status: 'True', reason: Succeeded, message: stored}]
  - clusterName: west
    applied: true
    status:
      generation: 2
      observedGeneration: 2
      resourceTemplateGeneration: 4
      conditions: [{type: Ready, status: 'True', reason: Succeeded, message: stored}]
  - clusterName: north
    applied: true
    status:
      generation: 2
      observedGeneration: 2
      resourceTemplateGeneration: 4
      conditions: [{type: Ready, status: 'False', reason: AuthenticationFailed, message: denied}]
output:
  aggregatedStatus:
    apiVersion: source.toolkit.fluxcd.io/v1
    kind: GitRepository
    metadata: {name: shop, namespace: prod, generation: 4}
    status:
      artifact: {revision: main}
      conditions:
        - {type: Ready, status: 'False', reason: AuthenticationFailed, message: north=denied}
      observedGeneration: 4
---
name: GitRepository stays suspended in a member
operation: Retain
desiredObj:
  apiVersion: source.toolkit.fluxcd.io/v1
  kind: GitRepository
  metadata: {name: shop, namespace: prod}
  spec: {interval: 1m}
observedObj:
  apiVersion: source.toolkit.fluxcd.io/v1
  kind: GitRepository
  metadata: {name: shop, namespace: prod}
  spec: {interval: 5m, suspend: true}
output:
  retained:
    apiVersion: source.toolkit.fluxcd.io/v1
    kind: GitRepository
    metadata: {name: shop, namespace: prod}
    spec: {interval: 1m, suspend: true}
---
name: GitRepository depends on its proxy and its account
description: Karmada's script answers otherwise.
operation: InterpretDependency
desiredObj:
  apiVersion: source.toolkit.fluxcd.io/v1
  kind: GitRepository
  metadata: {name: shop, namespace: prod}
  spec: {secretRef: {name: login}, proxySecretRef: {name: proxy}, serviceAccountName: reader}
output:
  dependencies:
    - {apiVersion: v1, kind: Secret, namespace: prod, name: login}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: proxy}
    - {apiVersion: v1, kind: ServiceAccount, namespace: prod, name: reader}
---
name: GitRepository of v1beta2 needs its login
operation: InterpretDependency
desiredObj:
  apiVersion: source.toolkit.fluxcd.io/v1beta2
  kind: GitRepository
  metadata: {name: shop, namespace: prod}
  spec: {secretRef: {name: git}}
output: {dependencies: [{apiVersion: v1, kind: Secret, namespace: prod, name: git}]}
