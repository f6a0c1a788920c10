name: Job needs the least that each task can start with
operation: InterpretComponent
desiredObj:
  apiVersion: batch.volcano.sh/v1alpha1
  kind: Job
  metadata: {name: shop, namespace: prod}
  spec:
    tasks:
      - name: ps
        replicas: 4
        minAvailable: '2'
        template: {spec: {containers: [{name: app, resources: {requests: {cpu: 500m, memory: 1Gi}}}]}}
      - template: {spec: {containers: [{name: app, resources: {requests: {cpu: '2', memory: 1Gi}}}]}}
output:
  components:
    - name: ps
      replicas: 2
      replicaRequirements: {resourceRequest: {cpu: 500m, memory: 1Gi}}
    - name: task-1
      replicas: 1
      replicaRequirements: {resourceRequest: {cpu: '2', memory: 1Gi}}
---
name: Job reads ms as milliseconds
description: Karmada's script answers otherwise.
operation: AggregateStatus
desiredObj:
  apiVersion: batch.volcano.sh/v1alpha1
  kind: Job
  metadata: {name: shop, namespace: prod}
statusItems:
  - clusterName: east
    applied: true
    status: {running: 1, runningDuration: 900ms, taskStatusCount: {ps: {phase: {Running: 1}}}}
  - clusterName: west
    applied: true
    status: {running: 2, runningDuration: 1m2.5s, taskStatusCount: {ps: {phase: {Running: 2}}}}
output:
  aggregatedStatus:
    apiVersion: batch.volcano.sh/v1alpha1
    kind: Job
    metadata: {name: shop, namespace: prod}
    status: {running: 3, runningDuration: 1m2.5s, taskStatusCount: {ps: {phase: {Running: 3}}}}
---
name: Job keeps the time at which it failed
description: Karmada's script answers otherwise.
operation: AggregateStatus
desiredObj:
  apiVersion: batch.volcano.sh/v1alpha1
  kind: Job
  metadata: {name: shop, namespace: prod}
  status: {state: {phase: Failed, lastTransitionTime: '2026-03-01T08:00:00Z'}}
statusItems:
  - {clusterName: east, applied: true, status: {state: {phase: Completed}}}
  - {clusterName: west, applied: true, status: {state: {phase: Aborted}}}
output:
  aggregatedStatus:
    apiVersion: batch.volcano.sh/v1alpha1
    kind: Job
    metadata: {name: shop, namespace: prod}
    status:
      state:
        phase: Failed
        lastTransitionTime: '2026-03-01T08:00:00Z'
        reason: VolcanoJobFailed
        message: 'Job failed in clusters: west'
