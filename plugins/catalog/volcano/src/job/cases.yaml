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
---
name: Job needs the least partitions of a task that has them
description: Karmada's script answers otherwise.
operation: InterpretComponent
desiredObj:
  apiVersion: batch.volcano.sh/v1alpha1
  kind: Job
  metadata: {name: shop, namespace: prod}
  spec:
    tasks:
      - {name: a, replicas: 8, template: {spec: {}}}
      - name: b
        replicas: 8
        partitionPolicy: {minPartitions: 2, partitionSize: 2}
        template: {spec: {}}
output: {components: [{name: a, replicas: 8}, {name: b, replicas: 4}]}
---
name: Job with a smaller minimum of its own needs its first pods
description: Karmada's script answers otherwise.
operation: InterpretComponent
desiredObj:
  apiVersion: batch.volcano.sh/v1alpha1
  kind: Job
  metadata: {name: shop, namespace: prod}
  spec:
    minAvailable: 3
    tasks:
      - {name: a, replicas: 1, template: {spec: {}}}
      - {name: b, replicas: 8, template: {spec: {}}}
output: {components: [{name: a, replicas: 1}, {name: b, replicas: 2}]}
---
name: Job with a larger minimum of its own needs more of its tasks
description: Karmada's script answers otherwise.
operation: InterpretComponent
desiredObj:
  apiVersion: batch.volcano.sh/v1alpha1
  kind: Job
  metadata: {name: shop, namespace: prod}
  spec:
    minAvailable: 5
    tasks:
      - {name: a, replicas: 2, minAvailable: 1, template: {spec: {}}}
      - {name: b, replicas: 8, minAvailable: 1, template: {spec: {}}}
output: {components: [{name: a, replicas: 2}, {name: b, replicas: 3}]}
---
name: Job gives its priority to the tasks without one, and then all their minimums count
description: Karmada's script answers otherwise.
operation: InterpretComponent
desiredObj:
  apiVersion: batch.volcano.sh/v1alpha1
  kind: Job
  metadata: {name: shop, namespace: prod}
  spec:
    minAvailable: 3
    priorityClassName: low
    tasks:
      - {name: a, replicas: 2, template: {spec: {}}}
      - {name: b, replicas: 8, template: {spec: {priorityClassName: high}}}
output:
  components:
    - {name: a, replicas: 2, replicaRequirements: {priorityClassName: low}}
    - {name: b, replicas: 8, replicaRequirements: {priorityClassName: high}}
---
name: Job needs all the replicas of a task without a minimum
description: Karmada's script answers otherwise.
operation: InterpretComponent
desiredObj:
  apiVersion: batch.volcano.sh/v1alpha1
  kind: Job
  metadata: {name: shop, namespace: prod}
  spec: {tasks: [{name: work, replicas: 8, template: {spec: {containers: [{name: app}]}}}]}
output: {components: [{name: work, replicas: 8}]}
