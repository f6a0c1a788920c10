name: TFJob keeps the time at which it succeeded
description: Karmada's script answers otherwise.
operation: AggregateStatus
desiredObj:
  apiVersion: kubeflow.org/v1
  kind: TFJob
  metadata: {name: shop, namespace: prod}
  status:
    conditions: [{type: Succeeded, status: 'True', lastTransitionTime: '2026-03-04T08:00:00Z'}]
statusItems:
  - clusterName: east
    applied: true
    status:
      completionTime: '2026-03-02T08:00:00Z'
      conditions: [{type: Succeeded, status: 'True'}]
  - clusterName: west
    applied: true
    status:
      completionTime: '2026-03-03T08:00:00Z'
      conditions: [{type: Succeeded, status: 'True'}]
output:
  aggregatedStatus:
    apiVersion: kubeflow.org/v1
    kind: TFJob
    metadata: {name: shop, namespace: prod}
    status:
      conditions:
        - type: Succeeded
          status: 'True'
          lastTransitionTime: '2026-03-04T08:00:00Z'
          reason: Completed
          message: TFJob completed successfully
          lastProbeTime: '2026-03-04T08:00:00Z'
      completionTime: '2026-03-03T08:00:00Z'
---
name: TFJob has a component for each role
operation: InterpretComponent
desiredObj:
  apiVersion: kubeflow.org/v1
  kind: TFJob
  metadata: {name: shop, namespace: prod}
  spec:
    tfReplicaSpecs:
      PS:
        replicas: '2'
        template: {spec: {containers: [{name: app, resources: {requests: {cpu: 500m, memory: 1Gi}}}]}}
      Chief:
        template: {spec: {containers: [{name: app, resources: {requests: {cpu: 500m, memory: 1Gi}}}]}}
output:
  components:
    - name: ps
      replicas: 2
      replicaRequirements: {resourceRequest: {cpu: 500m, memory: 1Gi}}
    - name: chief
      replicas: 1
      replicaRequirements: {resourceRequest: {cpu: 500m, memory: 1Gi}}
