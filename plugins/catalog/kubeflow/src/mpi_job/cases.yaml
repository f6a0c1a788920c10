name: MPIJob has no workers unless it asks for them
operation: InterpretComponent
desiredObj:
  apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata: {name: shop, namespace: prod}
  spec:
    mpiReplicaSpecs:
      Launcher:
        template: {spec: {containers: [{name: app, resources: {requests: {cpu: 500m, memory: 1Gi}}}]}}
      Worker:
        template: {spec: {containers: [{name: app, resources: {requests: {cpu: 500m, memory: 1Gi}}}]}}
output:
  components:
    - name: Launcher
      replicas: 1
      replicaRequirements: {resourceRequest: {cpu: 500m, memory: 1Gi}}
    - name: Worker
      replicas: 0
      replicaRequirements: {resourceRequest: {cpu: 500m, memory: 1Gi}}
---
name: MPIJob shows the newest condition of each type
operation: AggregateStatus
desiredObj:
  apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata: {name: shop, namespace: prod}
statusItems:
  - clusterName: east
    applied: true
    status:
      replicaStatuses: {Worker: {active: 2}}
      conditions: [{type: Running, status: 'False', lastUpdateTime: '2026-03-02T08:00:00Z'}]
  - clusterName: west
    applied: true
    status:
      replicaStatuses: {Worker: {active: 2}}
      conditions: [{type: Running, status: 'True', lastUpdateTime: '2026-03-01T08:00:00Z'}]
output:
  aggregatedStatus:
    apiVersion: kubeflow.org/v2beta1
    kind: MPIJob
    metadata: {name: shop, namespace: prod}
    status:
      replicaStatuses: {Worker: {active: 4, succeeded: 0, failed: 0}}
      conditions: [{type: Running, status: 'False', lastUpdateTime: '2026-03-02T08:00:00Z'}]
---
name: MPIJob has not succeeded while a member still runs
description: Karmada's script answers otherwise.
operation: AggregateStatus
desiredObj:
  apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata: {name: shop, namespace: prod}
statusItems:
  - clusterName: east
    applied: true
    status: {conditions: [{type: Running, status: 'True', lastUpdateTime: '2026-03-01T08:00:00Z'}]}
  - clusterName: west
    applied: true
    status: {conditions: [{type: Succeeded, status: 'True', lastUpdateTime: '2026-03-02T08:00:00Z'}]}
output:
  aggregatedStatus:
    apiVersion: kubeflow.org/v2beta1
    kind: MPIJob
    metadata: {name: shop, namespace: prod}
    status:
      conditions:
        - type: Succeeded
          status: Unknown
          reason: MemberNotReporting
          message: east=does not report this condition
          lastUpdateTime: '2026-03-02T08:00:00Z'
        - {type: Running, status: 'True', lastUpdateTime: '2026-03-01T08:00:00Z'}
---
name: MPIJob of v2beta1 needs what its pods name
description: Karmada's script answers otherwise.
operation: InterpretDependency
desiredObj:
  apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata: {name: shop, namespace: prod}
  spec:
    mpiReplicaSpecs:
      Launcher: {template: {spec: {serviceAccountName: shop}}}
      Worker:
        template: {spec: {containers: [{name: app, envFrom: [{secretRef: {name: keys}}]}]}}
output:
  dependencies:
    - {apiVersion: v1, kind: Secret, namespace: prod, name: keys}
    - {apiVersion: v1, kind: ServiceAccount, namespace: prod, name: shop}
---
name: MPIJob of v1 needs what its pods name
operation: InterpretDependency
desiredObj:
  apiVersion: kubeflow.org/v1
  kind: MPIJob
  metadata: {name: shop, namespace: prod}
  spec:
    mpiReplicaSpecs:
      Launcher: {template: {spec: {serviceAccountName: shop}}}
      Worker:
        template: {spec: {containers: [{name: app, envFrom: [{secretRef: {name: keys}}]}]}}
output:
  dependencies:
    - {apiVersion: v1, kind: Secret, namespace: prod, name: keys}
    - {apiVersion: v1, kind: ServiceAccount, namespace: prod, name: shop}
