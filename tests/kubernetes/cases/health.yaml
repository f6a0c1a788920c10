name: a Deployment is not healthy on its old pods
operation: InterpretHealth
observedObj:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {replicas: 1}
  status: {observedGeneration: 3, replicas: 2, updatedReplicas: 1, availableReplicas: 1}
output: {healthy: false}
---
name: a Deployment is healthy once its old pods are gone
operation: InterpretHealth
observedObj:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {replicas: 1}
  status: {observedGeneration: 3, replicas: 1, updatedReplicas: 1, availableReplicas: 1}
output: {healthy: true}
---
name: a Deployment that is scaled to nothing is healthy
operation: InterpretHealth
observedObj:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {replicas: 0}
  status: {observedGeneration: 3, replicas: 0}
output: {healthy: true}
---
name: a StatefulSet whose pods are replaced by hand is healthy
operation: InterpretHealth
observedObj:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {replicas: 3, updateStrategy: {type: OnDelete}}
  status: {observedGeneration: 3, replicas: 3, updatedReplicas: 0, availableReplicas: 3}
output: {healthy: true}
---
name: but not while one is down
operation: InterpretHealth
observedObj:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {replicas: 3, updateStrategy: {type: OnDelete}}
  status: {observedGeneration: 3, replicas: 3, updatedReplicas: 0, availableReplicas: 2}
output: {healthy: false}
---
name: nor before its controller has seen the spec
operation: InterpretHealth
observedObj:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {replicas: 3, updateStrategy: {type: OnDelete}}
  status: {observedGeneration: 2, replicas: 3, updatedReplicas: 0, availableReplicas: 3}
output: {healthy: false}
---
name: a StatefulSet that has reached its partition is healthy
operation: InterpretHealth
observedObj:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}}
  status: {observedGeneration: 3, replicas: 3, updatedReplicas: 1, availableReplicas: 3}
output: {healthy: true}
---
name: a partition above the replicas holds them all
operation: InterpretHealth
observedObj:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 9}}}
  status: {observedGeneration: 3, replicas: 3, updatedReplicas: 0, availableReplicas: 3}
output: {healthy: true}
---
name: a StatefulSet short of its partition is not healthy
operation: InterpretHealth
observedObj:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 1}}}
  status: {observedGeneration: 3, replicas: 3, updatedReplicas: 1, availableReplicas: 3}
output: {healthy: false}
---
name: nor is one whose canary does not start
operation: InterpretHealth
observedObj:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}}
  status: {observedGeneration: 3, replicas: 3, updatedReplicas: 1, availableReplicas: 2}
output: {healthy: false}
---
name: a DaemonSet whose pods are replaced by hand is healthy
operation: InterpretHealth
observedObj:
  apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {updateStrategy: {type: OnDelete}}
  status:
    observedGeneration: 3
    desiredNumberScheduled: 3
    updatedNumberScheduled: 0
    numberAvailable: 3
output: {healthy: true}
---
name: but not while a node lacks its pod
operation: InterpretHealth
observedObj:
  apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {updateStrategy: {type: OnDelete}}
  status:
    observedGeneration: 3
    desiredNumberScheduled: 3
    updatedNumberScheduled: 0
    numberAvailable: 2
output: {healthy: false}
---
name: a Job that has failed is unhealthy
operation: InterpretHealth
observedObj:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {}
  status:
    conditions:
      - type: Failed
        status: 'True'
        reason: Seen
        lastTransitionTime: '2026-03-01T10:09:00Z'
output: {healthy: false}
---
name: so is one whose failure is announced
operation: InterpretHealth
observedObj:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {}
  status:
    conditions:
      - type: FailureTarget
        status: 'True'
        reason: Seen
        lastTransitionTime: '2026-03-01T10:09:00Z'
output: {healthy: false}
---
name: a Job that tries again is healthy
operation: InterpretHealth
observedObj:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {}
  status:
    active: 1
    failed: 2
    conditions:
      - type: Failed
        status: 'False'
        reason: Seen
        lastTransitionTime: '2026-03-01T10:09:00Z'
output: {healthy: true}
---
name: a budget that no controller has seen is unhealthy
operation: InterpretHealth
observedObj:
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {minAvailable: 2}
  status: {currentHealthy: 0, desiredHealthy: 0}
output: {healthy: false}
---
name: so is one that was met at an older generation
operation: InterpretHealth
observedObj:
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {minAvailable: 2}
  status: {observedGeneration: 2, currentHealthy: 1, desiredHealthy: 1}
output: {healthy: false}
---
name: a budget that is just met is healthy
operation: InterpretHealth
observedObj:
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {minAvailable: 2}
  status: {observedGeneration: 3, currentHealthy: 2, desiredHealthy: 2}
output: {healthy: true}
