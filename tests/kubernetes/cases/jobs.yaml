name: a failure in one member is announced, and not final while another runs
operation: AggregateStatus
desiredObj:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: shop, namespace: prod}
statusItems:
  - clusterName: east
    applied: true
    status:
      startTime: "2026-03-01T10:01:00Z"
      failed: 3
      conditions: [{type: Failed, status: "True", lastTransitionTime: "2026-03-01T10:04:00Z"}]
  - clusterName: west
    applied: true
    status: {startTime: "2026-03-01T10:02:00Z", active: 2, ready: 1}
output:
  aggregatedStatus:
    apiVersion: batch/v1
    kind: Job
    metadata: {name: shop, namespace: prod}
    status:
      startTime: "2026-03-01T10:01:00Z"
      active: 2
      ready: 1
      failed: 3
      conditions:
        - type: FailureTarget
          status: "True"
          reason: JobFailed
          message: Job executed failed in member clusters east
          lastProbeTime: "2026-03-01T10:04:00Z"
          lastTransitionTime: "2026-03-01T10:04:00Z"
---
name: the failure is final once the other has ended, and its announcement keeps its date
operation: AggregateStatus
desiredObj:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: shop, namespace: prod}
  status:
    startTime: "2026-03-01T10:01:00Z"
    active: 2
    ready: 1
    failed: 3
    conditions:
      - type: FailureTarget
        status: "True"
        reason: JobFailed
        message: Job executed failed in member clusters east
        lastProbeTime: "2026-03-01T10:04:00Z"
        lastTransitionTime: "2026-03-01T10:04:00Z"
statusItems:
  - clusterName: east
    applied: true
    status:
      startTime: "2026-03-01T10:01:00Z"
      failed: 3
      conditions: [{type: Failed, status: "True", lastTransitionTime: "2026-03-01T10:04:00Z"}]
  - clusterName: west
    applied: true
    status:
      startTime: "2026-03-01T10:02:00Z"
      completionTime: "2026-03-01T10:06:00Z"
      succeeded: 2
      conditions: [{type: Complete, status: "True", lastTransitionTime: "2026-03-01T10:06:00Z"}]
output:
  aggregatedStatus:
    apiVersion: batch/v1
    kind: Job
    metadata: {name: shop, namespace: prod}
    status:
      startTime: "2026-03-01T10:01:00Z"
      succeeded: 2
      failed: 3
      conditions:
        - type: FailureTarget
          status: "True"
          reason: JobFailed
          message: Job executed failed in member clusters east
          lastProbeTime: "2026-03-01T10:04:00Z"
          lastTransitionTime: "2026-03-01T10:04:00Z"
        - type: Failed
          status: "True"
          reason: JobFailed
          message: Job executed failed in member clusters east
          lastProbeTime: "2026-03-01T10:06:00Z"
          lastTransitionTime: "2026-03-01T10:06:00Z"
---
name: a Job is complete with its criteria met, though no member says the latter
operation: AggregateStatus
desiredObj:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: shop, namespace: prod}
statusItems:
  - clusterName: east
    applied: true
    status:
      startTime: "2026-03-01T10:02:00Z"
      completionTime: "2026-03-01T10:06:00Z"
      succeeded: 2
      conditions: [{type: Complete, status: "True", lastTransitionTime: "2026-03-01T10:06:00Z"}]
  - clusterName: west
    applied: true
    status:
      startTime: "2026-03-01T10:02:00Z"
      completionTime: "2026-03-01T10:06:00Z"
      succeeded: 2
      conditions: [{type: Complete, status: "True", lastTransitionTime: "2026-03-01T10:06:00Z"}]
output:
  aggregatedStatus:
    apiVersion: batch/v1
    kind: Job
    metadata: {name: shop, namespace: prod}
    status:
      startTime: "2026-03-01T10:02:00Z"
      completionTime: "2026-03-01T10:06:00Z"
      succeeded: 4
      conditions:
        - type: Complete
          status: "True"
          reason: Completed
          message: Job completed
          lastProbeTime: "2026-03-01T10:06:00Z"
          lastTransitionTime: "2026-03-01T10:06:00Z"
        - type: SuccessCriteriaMet
          status: "True"
          reason: CompletionsReached
          message: All member clusters have met success criteria
          lastProbeTime: "2026-03-01T10:06:00Z"
          lastTransitionTime: "2026-03-01T10:06:00Z"
---
name: a Job is not complete while a member is silent, and loses no ended pods
operation: AggregateStatus
desiredObj:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: shop, namespace: prod}
  status: {startTime: "2026-03-01T10:03:00Z", active: 1, succeeded: 3, failed: 1}
statusItems:
  - clusterName: east
    applied: true
    status:
      startTime: "2026-03-01T10:02:00Z"
      completionTime: "2026-03-01T10:06:00Z"
      succeeded: 2
      conditions: [{type: Complete, status: "True", lastTransitionTime: "2026-03-01T10:06:00Z"}]
  - {clusterName: west, applied: true}
output:
  aggregatedStatus:
    apiVersion: batch/v1
    kind: Job
    metadata: {name: shop, namespace: prod}
    status: {startTime: "2026-03-01T10:03:00Z", succeeded: 3, failed: 1}
---
name: a work queue is not complete while a member still works on an item
operation: AggregateStatus
desiredObj:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: shop, namespace: prod}
  spec: {parallelism: 4}
statusItems:
  - clusterName: east
    applied: true
    status:
      startTime: "2026-03-01T10:02:00Z"
      completionTime: "2026-03-01T10:06:00Z"
      succeeded: 2
      conditions: [{type: Complete, status: "True", lastTransitionTime: "2026-03-01T10:06:00Z"}]
  - clusterName: west
    applied: true
    status: {startTime: "2026-03-01T10:01:00Z", active: 1}
output:
  aggregatedStatus:
    apiVersion: batch/v1
    kind: Job
    metadata: {name: shop, namespace: prod}
    spec: {parallelism: 4}
    status: {startTime: "2026-03-01T10:01:00Z", active: 1, succeeded: 2}
---
name: an elastic Job loses the successes that it was scaled down by
operation: AggregateStatus
desiredObj:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: shop, namespace: prod}
  spec: {completionMode: Indexed, completions: 2, parallelism: 2}
  status: {succeeded: 3}
statusItems:
  - clusterName: east
    applied: true
    status: {active: 1, succeeded: 1}
output:
  aggregatedStatus:
    apiVersion: batch/v1
    kind: Job
    metadata: {name: shop, namespace: prod}
    spec: {completionMode: Indexed, completions: 2, parallelism: 2}
    status: {active: 1, succeeded: 1}
---
name: a Job is suspended once every member is
operation: AggregateStatus
desiredObj:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: shop, namespace: prod}
statusItems:
  - clusterName: east
    applied: true
    status:
      conditions: [{type: Suspended, status: "True", lastTransitionTime: "2026-03-01T10:01:00Z"}]
  - clusterName: west
    applied: true
    status:
      conditions: [{type: Suspended, status: "True", lastTransitionTime: "2026-03-01T10:02:00Z"}]
output:
  aggregatedStatus:
    apiVersion: batch/v1
    kind: Job
    metadata: {name: shop, namespace: prod}
    status:
      conditions:
        - type: Suspended
          status: "True"
          reason: JobSuspended
          message: Job suspended
          lastProbeTime: "2026-03-01T10:02:00Z"
          lastTransitionTime: "2026-03-01T10:02:00Z"
---
name: a Job has no more replicas than completions
operation: InterpretReplica
desiredObj:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: shop, namespace: prod}
  spec: {parallelism: 5, completions: 2}
output:
  replica: 2
---
name: a work queue has as many replicas as may run at once
operation: InterpretReplica
desiredObj:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: shop, namespace: prod}
  spec: {parallelism: 5}
output:
  replica: 5
---
name: a CronJob has all active Jobs and the latest times
operation: AggregateStatus
desiredObj:
  apiVersion: batch/v1
  kind: CronJob
  metadata: {name: shop, namespace: prod}
statusItems:
  - clusterName: east
    applied: true
    status: {active: [{name: a}], lastScheduleTime: "2026-03-01T10:05:00Z"}
  - clusterName: west
    applied: true
    status: {active: [{name: b}], lastScheduleTime: "2026-03-01T10:00:00Z", lastSuccessfulTime: "2026-03-01T10:01:00Z"}
output:
  aggregatedStatus:
    apiVersion: batch/v1
    kind: CronJob
    metadata: {name: shop, namespace: prod}
    status: {active: [{name: a}, {name: b}], lastScheduleTime: "2026-03-01T10:05:00Z", lastSuccessfulTime: "2026-03-01T10:01:00Z"}
---
name: a Job is not complete while its successes fall short
operation: AggregateStatus
desiredObj:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: shop, namespace: prod}
  spec: {completions: 10}
statusItems:
  - clusterName: east
    applied: true
    status:
      startTime: '2026-03-01T10:05:00Z'
      completionTime: '2026-03-01T10:09:00Z'
      succeeded: 5
      conditions:
        - type: Complete
          status: 'True'
          reason: CompletionsReached
          lastTransitionTime: '2026-03-01T10:09:00Z'
output:
  aggregatedStatus:
    apiVersion: batch/v1
    kind: Job
    metadata: {name: shop, namespace: prod}
    spec: {completions: 10}
    status: {startTime: '2026-03-01T10:05:00Z', succeeded: 5}
---
name: nor under a success policy that did not end it
operation: AggregateStatus
desiredObj:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: shop, namespace: prod}
  spec: {completions: 10, successPolicy: {rules: [{succeededCount: 6}]}}
statusItems:
  - clusterName: east
    applied: true
    status:
      startTime: '2026-03-01T10:05:00Z'
      completionTime: '2026-03-01T10:09:00Z'
      succeeded: 5
      conditions:
        - type: Complete
          status: 'True'
          reason: CompletionsReached
          lastTransitionTime: '2026-03-01T10:09:00Z'
output:
  aggregatedStatus:
    apiVersion: batch/v1
    kind: Job
    metadata: {name: shop, namespace: prod}
    spec: {completions: 10, successPolicy: {rules: [{succeededCount: 6}]}}
    status: {startTime: '2026-03-01T10:05:00Z', succeeded: 5}
---
name: a success policy ends a Job short of its completions
operation: AggregateStatus
desiredObj:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: shop, namespace: prod}
  spec: {completions: 10, successPolicy: {rules: [{succeededCount: 6}]}}
statusItems:
  - clusterName: east
    applied: true
    status:
      startTime: '2026-03-01T10:05:00Z'
      completionTime: '2026-03-01T10:09:00Z'
      succeeded: 6
      conditions:
        - type: Complete
          status: 'True'
          reason: SuccessPolicy
          lastTransitionTime: '2026-03-01T10:09:00Z'
output:
  aggregatedStatus:
    apiVersion: batch/v1
    kind: Job
    metadata: {name: shop, namespace: prod}
    spec: {completions: 10, successPolicy: {rules: [{succeededCount: 6}]}}
    status:
      startTime: '2026-03-01T10:05:00Z'
      completionTime: '2026-03-01T10:09:00Z'
      succeeded: 6
      conditions:
        - type: Complete
          status: 'True'
          reason: Completed
          message: Job completed
          lastProbeTime: '2026-03-01T10:09:00Z'
          lastTransitionTime: '2026-03-01T10:09:00Z'
        - type: SuccessCriteriaMet
          status: 'True'
          reason: SuccessPolicy
          message: All member clusters have met success criteria
          lastProbeTime: '2026-03-01T10:09:00Z'
          lastTransitionTime: '2026-03-01T10:09:00Z'
