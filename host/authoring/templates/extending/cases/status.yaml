# The base adds fields of its own. Run with --record to write the result here, and then check it.
name: the base and then the hook aggregate the members' statuses
operation: AggregateStatus
desiredObj:
  apiVersion: "{{apiVersion}}"
  kind: "{{kind}}"
  metadata: {name: sample, namespace: default}
statusItems:
  - {clusterName: east, applied: true, status: {readyReplicas: 2}}
  - {clusterName: west, applied: true, status: {readyReplicas: 3}}
---
name: a copy with a replica that is not ready is not healthy, whatever the base says
operation: InterpretHealth
observedObj:
  apiVersion: "{{apiVersion}}"
  kind: "{{kind}}"
  metadata: {name: sample, namespace: default}
  spec: {replicas: 2}
  status: {readyReplicas: 1, updatedReplicas: 2, availableReplicas: 2}
output:
  healthy: false
---
name: a copy with no status yet is not healthy
operation: InterpretHealth
observedObj:
  apiVersion: "{{apiVersion}}"
  kind: "{{kind}}"
  metadata: {name: sample, namespace: default}
  spec: {replicas: 2}
output:
  healthy: false
