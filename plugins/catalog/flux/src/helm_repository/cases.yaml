name: HelmRepository v1 of type oci is healthy without a status
operation: InterpretHealth
observedObj:
  apiVersion: source.toolkit.fluxcd.io/v1
  kind: HelmRepository
  metadata: {name: shop, namespace: prod}
  spec: {type: oci}
output: {healthy: true}
---
name: HelmRepository v1 with an index is unhealthy until it is fetched
operation: InterpretHealth
observedObj:
  apiVersion: source.toolkit.fluxcd.io/v1
  kind: HelmRepository
  metadata: {name: shop, namespace: prod}
  spec: {url: 'https://charts.example'}
output: {healthy: false}
---
name: HelmRepository v1beta2 takes a condition without a message
description: Karmada's script answers otherwise.
operation: AggregateStatus
desiredObj:
  apiVersion: source.toolkit.fluxcd.io/v1beta2
  kind: HelmRepository
  metadata: {name: shop, namespace: prod, generation: 4}
statusItems:
  - clusterName: east
    applied: true
    status:
      generation: 2
      observedGeneration: 2
      resourceTemplateGeneration: 4
      url: http://source/a
      conditions: [{type: Ready, status: 'True', reason: Succeeded}]
output:
  aggregatedStatus:
    apiVersion: source.toolkit.fluxcd.io/v1beta2
    kind: HelmRepository
    metadata: {name: shop, namespace: prod, generation: 4}
    status:
      url: http://source/a
      conditions: [{type: Ready, status: 'True', reason: Succeeded, message: east=}]
      observedGeneration: 4
---
name: HelmRepository v1beta2 depends on its certificate
description: Karmada's script answers otherwise.
operation: InterpretDependency
desiredObj:
  apiVersion: source.toolkit.fluxcd.io/v1beta2
  kind: HelmRepository
  metadata: {name: shop, namespace: prod}
  spec: {secretRef: {name: login}, certSecretRef: {name: ca}}
output:
  dependencies:
    - {apiVersion: v1, kind: Secret, namespace: prod, name: ca}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: login}
