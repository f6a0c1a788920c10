name: PyTorchJob fails if one member fails
operation: AggregateStatus
desiredObj:
  apiVersion: kubeflow.org/v1
  kind: PyTorchJob
  metadata: {name: shop, namespace: prod}
statusItems:
  - clusterName: east
    applied: true
    status:
      startTime: '2026-03-01T08:00:00Z'
      replicaStatuses: {Worker: {active: 2}}
      conditions: [{type: Created, status: 'True'}]
  - clusterName: west
    applied: true
    status:
      startTime: '2026-03-02T08:00:00Z'
      completionTime: '2026-03-03T08:00:00Z'
      replicaStatuses: {Worker: {failed: 1}}
      conditions: [{type: Failed, status: 'True'}]
output:
  aggregatedStatus:
    apiVersion: kubeflow.org/v1
    kind: PyTorchJob
    metadata: {name: shop, namespace: prod}
    status:
      startTime: '2026-03-01T08:00:00Z'
      replicaStatuses: {Worker: {active: 2, failed: 1}}
      conditions:
        - type: Created
          status: 'True'
          reason: PyTorchJobCreated
          message: PyTorchJob is created.
          lastUpdateTime: '2026-03-01T08:00:00Z'
          lastTransitionTime: '2026-03-01T08:00:00Z'
        - type: Failed
          status: 'True'
          reason: PyTorchJobFailed
          message: 'PyTorchJob executed failed in member clusters: west'
          lastUpdateTime: '2026-03-03T08:00:00Z'
          lastTransitionTime: '2026-03-03T08:00:00Z'
---
name: PyTorchJob depends on what each role's pods name
operation: InterpretDependency
desiredObj:
  apiVersion: kubeflow.org/v1
  kind: PyTorchJob
  metadata: {name: shop, namespace: prod}
  spec:
    pytorchReplicaSpecs:
      Master:
        template:
          spec:
            imagePullSecrets: [{name: registry}]
            volumes: [{name: config, configMap: {name: settings}}]
      Worker:
        template:
          spec:
            imagePullSecrets: [{name: registry}]
            volumes: [{name: config, configMap: {name: settings}}]
output:
  dependencies:
    - {apiVersion: v1, kind: ConfigMap, namespace: prod, name: settings}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: registry}
---
name: PyTorchJob needs what a role in lower case names
description: Karmada's script answers otherwise.
operation: InterpretDependency
desiredObj:
  apiVersion: kubeflow.org/v1
  kind: PyTorchJob
  metadata: {name: shop, namespace: prod}
  spec:
    pytorchReplicaSpecs:
      worker:
        template: {spec: {containers: [{name: app, envFrom: [{secretRef: {name: keys}}]}]}}
output: {dependencies: [{apiVersion: v1, kind: Secret, namespace: prod, name: keys}]}
---
name: PyTorchJob counts a role in lower case
description: Karmada's script answers otherwise.
operation: InterpretComponent
desiredObj:
  apiVersion: kubeflow.org/v1
  kind: PyTorchJob
  metadata: {name: shop, namespace: prod}
  spec:
    pytorchReplicaSpecs:
      worker:
        replicas: 3
        template: {spec: {containers: [{name: app, envFrom: [{secretRef: {name: keys}}]}]}}
output: {components: [{name: worker, replicas: 3}]}
