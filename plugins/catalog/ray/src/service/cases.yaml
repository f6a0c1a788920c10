name: RayService gives no group a negative share
description: Karmada's script answers otherwise.
operation: ReviseReplica
desiredObj:
  apiVersion: ray.io/v1
  kind: RayService
  metadata: {name: shop, namespace: prod}
  spec:
    rayClusterConfig: {workerGroupSpecs: [{replicas: 3}, {replicas: 1}, {replicas: 0}]}
inputReplicas: 3
output:
  revised:
    apiVersion: ray.io/v1
    kind: RayService
    metadata: {name: shop, namespace: prod}
    spec:
      rayClusterConfig: {workerGroupSpecs: [{replicas: 2}, {replicas: 0}, {replicas: 0}]}
---
name: RayService sizes each pod as the largest
operation: InterpretReplica
desiredObj:
  apiVersion: ray.io/v1
  kind: RayService
  metadata: {name: shop, namespace: prod}
  spec:
    rayClusterConfig:
      headGroupSpec:
        template: {spec: {containers: [{name: app, resources: {requests: {cpu: '1', memory: 4Gi}}}]}}
      workerGroupSpecs:
        - replicas: 2
          template: {spec: {containers: [{name: app, resources: {requests: {cpu: '2', memory: 1Gi}}}]}}
output: {replica: 3, requires: {resourceRequest: {cpu: '2', memory: 4Gi}}}
