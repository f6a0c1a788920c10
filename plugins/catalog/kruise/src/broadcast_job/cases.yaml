name: BroadcastJob is not complete while a later member runs
description: Karmada's script answers otherwise.
operation: AggregateStatus
desiredObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: BroadcastJob
  metadata: {name: shop, namespace: prod}
statusItems:
  - clusterName: east
    applied: true
    status: {succeeded: 2, phase: completed, conditions: [{type: Complete, status: 'True'}]}
  - {clusterName: west, applied: true, status: {active: 1, phase: running}}
output:
  aggregatedStatus:
    apiVersion: apps.kruise.io/v1alpha1
    kind: BroadcastJob
    metadata: {name: shop, namespace: prod}
    status: {desired: 0, active: 1, succeeded: 2, failed: 0, phase: running}
---
name: BroadcastJob names the members where it failed
operation: AggregateStatus
desiredObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: BroadcastJob
  metadata: {name: shop, namespace: prod}
statusItems:
  - clusterName: east
    applied: true
    status: {succeeded: 2, conditions: [{type: Complete, status: 'True'}]}
  - clusterName: west
    applied: true
    status: {failed: 1, phase: failed, conditions: [{type: Failed, status: 'True'}]}
output:
  aggregatedStatus:
    apiVersion: apps.kruise.io/v1alpha1
    kind: BroadcastJob
    metadata: {name: shop, namespace: prod}
    status:
      desired: 0
      active: 0
      succeeded: 2
      failed: 1
      phase: failed
      conditions:
        - type: Failed
          status: 'True'
          reason: JobFailed
          message: 'Job executed failed in member clusters: west'
---
name: BroadcastJob keeps the controller's pod labels
operation: Retain
desiredObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: BroadcastJob
  metadata: {name: shop, namespace: prod}
  spec: {template: {metadata: {labels: {app: shop}}}}
observedObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: BroadcastJob
  metadata: {name: shop, namespace: prod}
  spec: {template: {metadata: {labels: {app: shop, broadcastjob-name: shop}}}}
output:
  retained:
    apiVersion: apps.kruise.io/v1alpha1
    kind: BroadcastJob
    metadata: {name: shop, namespace: prod}
    spec: {template: {metadata: {labels: {app: shop, broadcastjob-name: shop}}}}
---
name: BroadcastJob is running until it has completed everywhere
description: Karmada's script answers otherwise.
operation: AggregateStatus
desiredObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: BroadcastJob
  metadata: {name: shop, namespace: prod}
statusItems:
  - {clusterName: east, applied: true, status: {phase: running, desired: 1, active: 1}}
  - {clusterName: west, applied: true, status: {phase: completed, desired: 1, succeeded: 1}}
output:
  aggregatedStatus:
    apiVersion: apps.kruise.io/v1alpha1
    kind: BroadcastJob
    metadata: {name: shop, namespace: prod}
    status:
      desired: 2
      active: 1
      succeeded: 1
      failed: 0
      phase: running
---
name: BroadcastJob of v1beta1 needs what its pods name
operation: InterpretDependency
desiredObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: BroadcastJob
  metadata: {name: shop, namespace: prod}
  spec:
    template: {spec: {containers: [{name: app, envFrom: [{secretRef: {name: keys}}]}]}}
output: {dependencies: [{apiVersion: v1, kind: Secret, namespace: prod, name: keys}]}
