name: XGBoostJob has a master and workers
operation: InterpretComponent
desiredObj:
  apiVersion: kubeflow.org/v1
  kind: XGBoostJob
  metadata: {name: shop, namespace: prod}
  spec:
    xgbReplicaSpecs:
      Master:
        template: {spec: {containers: [{name: app, resources: {requests: {cpu: 500m, memory: 1Gi}}}]}}
      Worker:
        replicas: 3
        template: {spec: {containers: [{name: app, resources: {requests: {cpu: '2', memory: 4Gi}}}]}}
output:
  components:
    - name: master
      replicas: 1
      replicaRequirements: {resourceRequest: {cpu: 500m, memory: 1Gi}}
    - name: worker
      replicas: 3
      replicaRequirements: {resourceRequest: {cpu: '2', memory: 4Gi}}
---
name: XGBoostJob succeeds once every member has
operation: AggregateStatus
desiredObj:
  apiVersion: kubeflow.org/v1
  kind: XGBoostJob
  metadata: {name: shop, namespace: prod}
statusItems:
  - clusterName: east
    applied: true
    status:
      startTime: '2026-03-01T08:00:00Z'
      completionTime: '2026-03-03T08:00:00Z'
      replicaStatuses: {Master: {succeeded: 1}}
      conditions: [{type: Succeeded, status: 'True'}]
  - clusterName: west
    applied: true
    status:
      startTime: '2026-03-02T08:00:00Z'
      completionTime: '2026-03-04T08:00:00Z'
      replicaStatuses: {Master: {succeeded: 1}}
      conditions: [{type: Succeeded, status: 'True'}]
output:
  aggregatedStatus:
    apiVersion: kubeflow.org/v1
    kind: XGBoostJob
    metadata: {name: shop, namespace: prod}
    status:
      startTime: '2026-03-01T08:00:00Z'
      replicaStatuses: {Master: {succeeded: 2}}
      completionTime: '2026-03-04T08:00:00Z'
      conditions:
        - type: Succeeded
          status: 'True'
          reason: XGBoostJobSucceeded
          message: XGBoostJob is successfully completed.
          lastUpdateTime: '2026-03-04T08:00:00Z'
          lastTransitionTime: '2026-03-04T08:00:00Z'
