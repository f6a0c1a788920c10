name: RayCluster adds up resources
operation: AggregateStatus
desiredObj: {apiVersion: ray.io/v1, kind: RayCluster, metadata: {name: shop, namespace: prod}}
statusItems:
  - clusterName: east
    applied: true
    status:
      state: ready
      desiredCPU: 1500m
      desiredMemory: 512Mi
      desiredGPU: '1'
      readyWorkerReplicas: 1
  - clusterName: west
    applied: true
    status:
      state: ready
      desiredCPU: '2'
      desiredMemory: 1.5Gi
      desiredGPU: '2'
      readyWorkerReplicas: 2
output:
  aggregatedStatus:
    apiVersion: ray.io/v1
    kind: RayCluster
    metadata: {name: shop, namespace: prod}
    status:
      readyWorkerReplicas: 3
      availableWorkerReplicas: 0
      desiredWorkerReplicas: 0
      minWorkerReplicas: 0
      maxWorkerReplicas: 0
      desiredCPU: 3500m
      desiredMemory: 2Gi
      desiredGPU: '3'
      desiredTPU: '0'
      state: ready
---
name: RayCluster numbers a group that has no name
operation: InterpretComponent
desiredObj:
  apiVersion: ray.io/v1
  kind: RayCluster
  metadata: {name: shop, namespace: prod}
  spec:
    headGroupSpec:
      template: {spec: {containers: [{name: app, resources: {requests: {cpu: 500m, memory: 1Gi}}}]}}
    workerGroupSpecs:
      - replicas: 2
        template: {spec: {containers: [{name: app, resources: {requests: {cpu: '2', memory: 1Gi}}}]}}
output:
  components:
    - name: ray-head
      replicas: 1
      replicaRequirements: {resourceRequest: {cpu: 500m, memory: 1Gi}}
    - name: worker-1
      replicas: 2
      replicaRequirements: {resourceRequest: {cpu: '2', memory: 1Gi}}
---
name: RayCluster is unhealthy when it cannot make a pod
description: Karmada's script answers otherwise.
operation: InterpretHealth
observedObj:
  apiVersion: ray.io/v1
  kind: RayCluster
  metadata: {name: shop, namespace: prod}
  status:
    conditions:
      - {type: HeadPodReady, status: 'True'}
      - {type: RayClusterProvisioned, status: 'True'}
      - {type: ReplicaFailure, status: 'True'}
output: {healthy: false}
---
name: RayCluster has as many workers as its operator makes
description: Karmada's script answers otherwise.
operation: InterpretComponent
desiredObj:
  apiVersion: ray.io/v1
  kind: RayCluster
  metadata: {name: shop, namespace: prod}
  spec:
    workerGroupSpecs:
      - {groupName: hosts, replicas: 2, numOfHosts: 4, template: {spec: {}}}
      - {groupName: least, replicas: 0, minReplicas: 3, template: {spec: {}}}
      - {groupName: most, replicas: 9, maxReplicas: 2, numOfHosts: 2, template: {spec: {}}}
      - {groupName: idle, replicas: 2, suspend: true, template: {spec: {}}}
output:
  components:
    - {name: hosts, replicas: 8}
    - {name: least, replicas: 3}
    - {name: most, replicas: 4}
    - {name: idle, replicas: 0}
---
name: RayCluster of v1alpha1 is healthy by its state
operation: InterpretHealth
observedObj:
  apiVersion: ray.io/v1alpha1
  kind: RayCluster
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {}
  status: {observedGeneration: 3, state: ready}
output: {healthy: true}
