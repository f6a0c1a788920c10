name: Rollout has one replica unless it says otherwise
operation: InterpretReplica
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, namespace: prod}
  spec:
    template: {spec: {containers: [{name: app, resources: {requests: {cpu: 500m, memory: 1Gi}}}]}}
output: {replica: 1, requires: {resourceRequest: {cpu: 500m, memory: 1Gi}}}
---
name: Rollout keeps an endless pause when it is scaled
operation: ReviseReplica
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, namespace: prod}
  spec: {replicas: 5, strategy: {canary: {steps: [{setWeight: 20}, {pause: {}}]}}}
inputReplicas: 2
output:
  revised:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: shop, namespace: prod}
    spec: {strategy: {canary: {steps: [{setWeight: 20}, {pause: {}}]}}, replicas: 2}
---
name: Rollout keeps a member's pause, restart and revision
operation: Retain
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, namespace: prod}
  spec: {replicas: 2, strategy: {canary: {steps: [{setWeight: 20}, {pause: {}}]}}}
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, namespace: prod, annotations: {rollout.argoproj.io/revision: '7'}}
  spec: {replicas: 9, paused: true, restartAt: '2026-03-01T08:00:00Z'}
output:
  retained:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: shop, namespace: prod, annotations: {rollout.argoproj.io/revision: '7'}}
    spec:
      replicas: 2
      strategy: {canary: {steps: [{setWeight: 20}, {pause: {}}]}}
      restartAt: '2026-03-01T08:00:00Z'
      paused: true
---
name: Rollout depends on its pods' references and its analyses
operation: InterpretDependency
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, namespace: prod}
  spec:
    template:
      spec:
        imagePullSecrets: [{name: registry}]
        volumes: [{name: config, configMap: {name: settings}}]
    strategy:
      canary:
        stableService: shop
        analysis: {templates: [{templateName: errors}]}
        steps:
          - {pause: {}}
          - {analysis: {templates: [{templateName: latency, clusterScope: true}]}}
output:
  dependencies:
    - {apiVersion: v1, kind: ConfigMap, namespace: prod, name: settings}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: registry}
    - apiVersion: argoproj.io/v1alpha1
      kind: AnalysisTemplate
      namespace: prod
      name: errors
    - {apiVersion: argoproj.io/v1alpha1, kind: ClusterAnalysisTemplate, name: latency}
---
name: Rollout reports its observed generation as a string
operation: InterpretStatus
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata:
    name: shop
    namespace: prod
    generation: 2
    annotations: {resourcetemplate.karmada.io/generation: '4'}
  status: {observedGeneration: '2', phase: Healthy, replicas: 2, currentStepHash: x}
output:
  status:
    replicas: 2
    phase: Healthy
    observedGeneration: '2'
    generation: 2
    resourceTemplateGeneration: 4
---
name: Rollout shows the worst phase and the earliest step
operation: AggregateStatus
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, namespace: prod, generation: 4}
statusItems:
  - clusterName: east
    applied: true
    status:
      generation: 2
      observedGeneration: '2'
      resourceTemplateGeneration: 4
      replicas: 2
      phase: Healthy
      currentStepIndex: 2
      conditions: [{type: Paused, status: 'False', reason: RolloutResumed, message: resumed}]
  - clusterName: west
    applied: true
    status:
      generation: 2
      observedGeneration: '2'
      resourceTemplateGeneration: 4
      replicas: 3
      phase: Paused
      message: CanaryPauseStep
      currentStepIndex: 1
      conditions: [{type: Paused, status: 'True', reason: RolloutPaused, message: paused}]
output:
  aggregatedStatus:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: shop, namespace: prod, generation: 4}
    status:
      replicas: 5
      updatedReplicas: 0
      readyReplicas: 0
      availableReplicas: 0
      HPAReplicas: 0
      currentStepIndex: 1
      conditions: [{type: Paused, status: 'True', reason: RolloutPaused, message: west=paused}]
      phase: Paused
      message: west=CanaryPauseStep
      observedGeneration: '4'
---
name: Rollout is progressing while a member is silent
operation: AggregateStatus
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, namespace: prod, generation: 4}
  status: {observedGeneration: '3'}
statusItems:
  - clusterName: east
    applied: true
    status:
      generation: 2
      observedGeneration: '2'
      resourceTemplateGeneration: 4
      replicas: 2
      phase: Healthy
  - {clusterName: west, applied: true}
output:
  aggregatedStatus:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: shop, namespace: prod, generation: 4}
    status:
      observedGeneration: '3'
      replicas: 2
      updatedReplicas: 0
      readyReplicas: 0
      availableReplicas: 0
      HPAReplicas: 0
      phase: Progressing
---
name: Rollout has no phase when it has no members
operation: AggregateStatus
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, namespace: prod, generation: 4}
  status: {observedGeneration: '3', replicas: 2, phase: Healthy}
output:
  aggregatedStatus:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: shop, namespace: prod, generation: 4}
    status:
      observedGeneration: '4'
      replicas: 0
      updatedReplicas: 0
      readyReplicas: 0
      availableReplicas: 0
      HPAReplicas: 0
---
name: Rollout is healthy in a pause if its replicas are available
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, namespace: prod, generation: 4}
  spec: {replicas: 2}
  status: {observedGeneration: '4', phase: Paused, availableReplicas: 2}
output: {healthy: true}
---
name: Rollout is unhealthy until its spec is observed
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, namespace: prod, generation: 4}
  status: {observedGeneration: '3', phase: Healthy}
output: {healthy: false}
---
name: Rollout is unhealthy when it is degraded
operation: InterpretHealth
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, namespace: prod, generation: 4}
  status: {observedGeneration: '4', phase: Degraded, availableReplicas: 1}
output: {healthy: false}
---
name: Rollout depends on the PodTemplate that it refers to
operation: InterpretDependency
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, namespace: prod}
  spec: {workloadRef: {apiVersion: v1, kind: PodTemplate, name: shop}}
output:
  dependencies:
    - {apiVersion: v1, kind: PodTemplate, namespace: prod, name: shop}
---
name: Rollout leaves its Deployment to the policy that carries it
operation: InterpretDependency
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, namespace: prod, annotations: {wasmada.io/workload-ref: propagated}}
  spec:
    workloadRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
    strategy: {canary: {analysis: {templates: [{templateName: errors}]}}}
output:
  dependencies:
    - {apiVersion: argoproj.io/v1alpha1, kind: AnalysisTemplate, namespace: prod, name: errors}
---
name: Rollout refuses to take a Deployment along, and says what to do
operation: InterpretDependency
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: shop, namespace: prod}
  spec: {workloadRef: {apiVersion: apps/v1, kind: Deployment, name: shop}}
failure: annotate this Rollout wasmada.io/workload-ref=propagated
