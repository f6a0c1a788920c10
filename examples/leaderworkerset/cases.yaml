name: a member reports its counts, its conditions and the generations
operation: InterpretStatus
observedObj:
  apiVersion: leaderworkerset.x-k8s.io/v1
  kind: LeaderWorkerSet
  metadata:
    name: llm
    namespace: ml
    generation: 9
    annotations: {resourcetemplate.karmada.io/generation: "4"}
  status:
    replicas: 2
    readyReplicas: 1
    hpaPodSelector: a=b
    observedGeneration: 8
    conditions: [{type: Progressing, status: "True"}]
output:
  status:
    replicas: 2
    readyReplicas: 1
    conditions: [{type: Progressing, status: "True"}]
    generation: 9
    observedGeneration: 8
    resourceTemplateGeneration: 4
---
name: counts are summed, the worst condition wins, and the generation follows the members
operation: AggregateStatus
desiredObj: &template
  apiVersion: leaderworkerset.x-k8s.io/v1
  kind: LeaderWorkerSet
  metadata: {name: llm, namespace: ml, generation: 4}
  status: {observedGeneration: 3}
statusItems:
  - clusterName: east
    applied: true
    status:
      {replicas: 2, readyReplicas: 2, updatedReplicas: 2, generation: 9, observedGeneration: 9, resourceTemplateGeneration: 4,
       conditions: [{type: Available, status: "True", reason: AllGroupsReady, message: all ready}]}
  - clusterName: west
    applied: true
    status:
      {replicas: 3, readyReplicas: 1, generation: 1, observedGeneration: 1, resourceTemplateGeneration: 4,
       conditions: [{type: Available, status: "False", reason: GroupsAreProgressing, message: starting}]}
output:
  aggregatedStatus:
    <<: *template
    status:
      replicas: 5
      readyReplicas: 3
      updatedReplicas: 2
      observedGeneration: 4
      conditions: [{type: Available, status: "False", reason: GroupsAreProgressing, message: west=starting}]
---
name: a silent member makes good news unknown, and holds the generation back
operation: AggregateStatus
desiredObj: &template
  apiVersion: leaderworkerset.x-k8s.io/v1
  kind: LeaderWorkerSet
  metadata: {name: llm, namespace: ml, generation: 4}
  status: {observedGeneration: 3}
statusItems:
  - clusterName: east
    applied: true
    status:
      {replicas: 2, readyReplicas: 2, updatedReplicas: 2, generation: 9, observedGeneration: 9, resourceTemplateGeneration: 4,
       conditions: [{type: Available, status: "True", reason: AllGroupsReady, message: all ready}]}
  - {clusterName: west, appliedMessage: quota exceeded}
output:
  aggregatedStatus:
    <<: *template
    status:
      replicas: 2
      readyReplicas: 2
      updatedReplicas: 2
      observedGeneration: 3
      conditions:
        - {type: Available, status: Unknown, reason: MemberNotReporting, message: "west=not applied: quota exceeded"}
---
name: a copy whose groups are ready and updated is healthy
operation: InterpretHealth
observedObj:
  apiVersion: leaderworkerset.x-k8s.io/v1
  kind: LeaderWorkerSet
  metadata: {name: llm, namespace: ml, generation: 2}
  spec: {replicas: 2}
  status: {observedGeneration: 2, readyReplicas: 2, updatedReplicas: 2}
output: {healthy: true}
---
name: a copy in a rolling update is not
operation: InterpretHealth
observedObj:
  apiVersion: leaderworkerset.x-k8s.io/v1
  kind: LeaderWorkerSet
  metadata: {name: llm, namespace: ml, generation: 2}
  spec: {replicas: 2}
  status: {observedGeneration: 2, readyReplicas: 2, updatedReplicas: 1}
output: {healthy: false}
---
name: nor is one whose controller has not seen its spec
operation: InterpretHealth
observedObj:
  apiVersion: leaderworkerset.x-k8s.io/v1
  kind: LeaderWorkerSet
  metadata: {name: llm, namespace: ml, generation: 3}
  spec: {replicas: 2}
  status: {observedGeneration: 2, readyReplicas: 2, updatedReplicas: 2}
output: {healthy: false}
---
name: what either template names travels, once
operation: InterpretDependency
desiredObj:
  apiVersion: leaderworkerset.x-k8s.io/v1
  kind: LeaderWorkerSet
  metadata: {name: llm, namespace: ml}
  spec:
    leaderWorkerTemplate:
      leaderTemplate:
        spec:
          serviceAccountName: server
          containers: [{name: leader, envFrom: [{secretRef: {name: token}}]}]
      workerTemplate:
        spec:
          serviceAccountName: default
          containers: [{name: worker, env: [{name: T, valueFrom: {secretKeyRef: {name: token, key: t}}}]}]
          volumes: [{name: weights, persistentVolumeClaim: {claimName: weights}}]
output:
  dependencies:
    - {apiVersion: v1, kind: PersistentVolumeClaim, namespace: ml, name: weights}
    - {apiVersion: v1, kind: Secret, namespace: ml, name: token}
    - {apiVersion: v1, kind: ServiceAccount, namespace: ml, name: server}
---
name: a group needs its leader and three workers
operation: InterpretReplica
desiredObj:
  apiVersion: leaderworkerset.x-k8s.io/v1
  kind: LeaderWorkerSet
  metadata: {name: llm, namespace: ml}
  spec:
    replicas: 6
    leaderWorkerTemplate:
      size: 4
      leaderTemplate:
        spec:
          containers: [{name: leader, resources: {requests: {cpu: 250m, memory: 512Mi}}}]
      workerTemplate:
        spec:
          nodeSelector: {pool: gpu}
          tolerations: [{key: gpu, operator: Exists, effect: NoSchedule}]
          containers: [{name: worker, resources: {requests: {cpu: 1.5, memory: 2Gi}, limits: {nvidia.com/gpu: 8}}}]
output:
  replica: 6
  requires:
    resourceRequest: {cpu: 4750m, memory: 6656Mi, nvidia.com/gpu: "24"}
    nodeClaim:
      nodeSelector: {pool: gpu}
      tolerations: [{key: gpu, operator: Exists, effect: NoSchedule}]
---
name: without a template of its own the leader is a worker, and there is one group
operation: InterpretReplica
desiredObj:
  apiVersion: leaderworkerset.x-k8s.io/v1
  kind: LeaderWorkerSet
  metadata: {name: llm, namespace: ml}
  spec:
    leaderWorkerTemplate:
      size: 2
      workerTemplate: {spec: {containers: [{name: worker, resources: {requests: {cpu: 100m}}}]}}
output:
  replica: 1
  requires: {resourceRequest: {cpu: 200m}}
---
name: an amount that is no quantity fails the call
operation: InterpretReplica
desiredObj:
  apiVersion: leaderworkerset.x-k8s.io/v1
  kind: LeaderWorkerSet
  metadata: {name: llm, namespace: ml}
  spec:
    leaderWorkerTemplate:
      workerTemplate: {spec: {containers: [{name: worker, resources: {requests: {cpu: lots}}}]}}
failure: spec.containers[0].resources.requests.cpu is a string, not a quantity
---
name: a member's share may be none, and nothing else changes
operation: ReviseReplica
inputReplicas: 0
desiredObj: &set
  apiVersion: leaderworkerset.x-k8s.io/v1
  kind: LeaderWorkerSet
  metadata: {name: llm, namespace: ml}
  spec: {replicas: 6, startupPolicy: LeaderReady, leaderWorkerTemplate: {workerTemplate: {}}}
output:
  revised:
    <<: *set
    spec: {replicas: 0, startupPolicy: LeaderReady, leaderWorkerTemplate: {workerTemplate: {}}}
