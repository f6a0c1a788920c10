name: the members' ready replicas are summed
operation: AggregateStatus
desiredObj:
  apiVersion: "{{apiVersion}}"
  kind: "{{kind}}"
  metadata: {name: sample, namespace: default}
statusItems:
  - {clusterName: east, applied: true, status: {readyReplicas: 2}}
  - {clusterName: west, applied: true, status: {readyReplicas: 3}}
output:
  aggregatedStatus:
    apiVersion: "{{apiVersion}}"
    kind: "{{kind}}"
    metadata: {name: sample, namespace: default}
    status: {readyReplicas: 5}
---
name: a copy with every replica ready is healthy
operation: InterpretHealth
observedObj:
  apiVersion: "{{apiVersion}}"
  kind: "{{kind}}"
  metadata: {name: sample, namespace: default}
  spec: {replicas: 2}
  status: {readyReplicas: 2}
output:
  healthy: true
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
