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
---
name: RayService is not ready while a member is silent
description: Karmada's script answers otherwise.
operation: AggregateStatus
desiredObj:
  apiVersion: ray.io/v1
  kind: RayService
  metadata: {name: shop, namespace: prod}
statusItems:
  - clusterName: east
    applied: true
    status:
      serviceStatus: Running
      conditions: [{type: Ready, status: 'True', reason: NonZeroServeEndpoints, message: serving}]
  - {clusterName: west, applied: true}
output:
  aggregatedStatus:
    apiVersion: ray.io/v1
    kind: RayService
    metadata: {name: shop, namespace: prod}
    status:
      numServeEndpoints: 0
      observedGeneration: 0
      serviceStatus: ''
      conditions:
        - {type: Ready, status: Unknown, reason: MemberNotReporting, message: west=no status yet}
---
name: RayService depends on what its cluster's options name
description: Karmada's script answers otherwise.
operation: InterpretDependency
desiredObj:
  apiVersion: ray.io/v1
  kind: RayService
  metadata: {name: shop, namespace: prod}
  spec:
    rayClusterConfig:
      authOptions: {mode: token, secretName: token}
      headGroupSpec: {ingressOptions: {tls: [{secretName: tls}]}}
      autoscalerOptions:
        env: [{name: A, valueFrom: {configMapKeyRef: {name: scaling, key: a}}}]
        envFrom: [{secretRef: {name: cloud}}]
      gcsFaultToleranceOptions:
        redisUsername: {valueFrom: {configMapKeyRef: {name: redis, key: user}}}
        redisPassword: {valueFrom: {secretKeyRef: {name: redis, key: password}}}
        storage: {claimName: state}
      historyServerOptions:
        collectorOptions: {env: [{name: B, valueFrom: {secretKeyRef: {name: bucket, key: b}}}]}
output:
  dependencies:
    - {apiVersion: v1, kind: ConfigMap, namespace: prod, name: redis}
    - {apiVersion: v1, kind: ConfigMap, namespace: prod, name: scaling}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: bucket}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: cloud}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: redis}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: tls}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: token}
    - {apiVersion: v1, kind: PersistentVolumeClaim, namespace: prod, name: state}
---
name: RayService of v1alpha1 is healthy while it runs
operation: InterpretHealth
observedObj:
  apiVersion: ray.io/v1alpha1
  kind: RayService
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {}
  status: {observedGeneration: 3, serviceStatus: Running}
output: {healthy: true}
---
name: RayService counts each host, and no suspended group
description: Karmada's script answers otherwise.
operation: InterpretReplica
desiredObj:
  apiVersion: ray.io/v1
  kind: RayService
  metadata: {name: shop, namespace: prod}
  spec:
    rayClusterConfig:
      headGroupSpec: {template: {spec: {}}}
      workerGroupSpecs: [{replicas: 2, numOfHosts: 4}, {replicas: 2}, {replicas: 5, suspend: true}]
output: {replica: 11}
---
name: RayService stays as it is in a member that gets all its pods
description: Karmada's script answers otherwise.
operation: ReviseReplica
desiredObj:
  apiVersion: ray.io/v1
  kind: RayService
  metadata: {name: shop, namespace: prod}
  spec:
    rayClusterConfig:
      headGroupSpec: {template: {spec: {}}}
      workerGroupSpecs: [{replicas: 2, numOfHosts: 4}, {replicas: 2}, {replicas: 5, suspend: true}]
inputReplicas: 11
output:
  revised:
    apiVersion: ray.io/v1
    kind: RayService
    metadata: {name: shop, namespace: prod}
    spec:
      rayClusterConfig:
        headGroupSpec: {template: {spec: {}}}
        workerGroupSpecs: [{replicas: 2, numOfHosts: 4}, {replicas: 2}, {replicas: 5, suspend: true}]
---
name: RayService gives a group whole replicas
description: Karmada's script answers otherwise.
operation: ReviseReplica
desiredObj:
  apiVersion: ray.io/v1
  kind: RayService
  metadata: {name: shop, namespace: prod}
  spec:
    rayClusterConfig:
      headGroupSpec: {template: {spec: {}}}
      workerGroupSpecs: [{replicas: 2, numOfHosts: 4}, {replicas: 2}, {replicas: 5, suspend: true}]
inputReplicas: 8
output:
  revised:
    apiVersion: ray.io/v1
    kind: RayService
    metadata: {name: shop, namespace: prod}
    spec:
      rayClusterConfig:
        headGroupSpec: {template: {spec: {}}}
        workerGroupSpecs: [{replicas: 1, numOfHosts: 4}, {replicas: 3}, {replicas: 5, suspend: true}]
