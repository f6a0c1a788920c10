name: Kustomization keeps its revision while a member is silent
operation: AggregateStatus
desiredObj:
  apiVersion: kustomize.toolkit.fluxcd.io/v1
  kind: Kustomization
  metadata: {name: shop, namespace: prod, generation: 4}
  status: {observedGeneration: 3, lastAppliedRevision: main}
statusItems: [{clusterName: east, applied: true}]
output:
  aggregatedStatus:
    apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    metadata: {name: shop, namespace: prod, generation: 4}
    status: {observedGeneration: 3, lastAppliedRevision: main}
---
name: Kustomization depends on its keys and its account
operation: InterpretDependency
desiredObj:
  apiVersion: kustomize.toolkit.fluxcd.io/v1
  kind: Kustomization
  metadata: {name: shop, namespace: prod}
  spec: {decryption: {secretRef: {name: sops}}, serviceAccountName: deployer}
output:
  dependencies:
    - {apiVersion: v1, kind: Secret, namespace: prod, name: sops}
    - {apiVersion: v1, kind: ServiceAccount, namespace: prod, name: deployer}
