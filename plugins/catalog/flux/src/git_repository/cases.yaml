name: GitRepository joins the messages of like conditions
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
        - {type: Ready, status: 'True', reason: Succeeded, message: 'east=stored, west=stored'}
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
