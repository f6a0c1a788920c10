name: any other phase outranks the healthy one, and an image in flux is left out
operation: AggregateStatus
desiredObj: &shop
  apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  metadata: {name: shop, namespace: prod}
  status: {image: "postgresql:16.2"}
statusItems:
  - clusterName: east
    applied: true
    status: {phase: Cluster in healthy state, instances: 3, readyInstances: 3, image: "postgresql:16.2"}
  - clusterName: west
    applied: true
    status: {phase: Upgrading cluster, instances: 3, readyInstances: 2, image: "postgresql:16.3"}
output:
  aggregatedStatus: {<<: *shop, status: {phase: Upgrading cluster, instances: 6, readyInstances: 5}}
---
name: an instance's needs come from beside the count
operation: InterpretReplica
desiredObj:
  apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  metadata: {name: shop, namespace: prod}
  spec:
    resources: {requests: {cpu: "2"}, limits: {cpu: "4", memory: 8Gi}}
    affinity: {nodeSelector: {pool: disk}, tolerations: [{key: database, operator: Exists}]}
output:
  replica: 1
  requires:
    resourceRequest: {cpu: "2", memory: 8Gi}
    nodeClaim: {nodeSelector: {pool: disk}, tolerations: [{key: database, operator: Exists}]}
---
name: every instance is ready
operation: InterpretHealth
observedObj:
  apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  metadata: {name: shop, namespace: prod, generation: 2}
  spec: {instances: 3}
  status: {phase: Cluster in healthy state, readyInstances: 3}
output: {healthy: true}
---
name: an instance is missing
operation: InterpretHealth
observedObj:
  apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  metadata: {name: shop, namespace: prod, generation: 2}
  spec: {instances: 3}
  status: {phase: Cluster in healthy state, readyInstances: 2}
output: {healthy: false}
---
name: the owner's password and the backup's keys travel
operation: InterpretDependency
desiredObj:
  apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  metadata: {name: shop, namespace: prod}
  spec:
    bootstrap: {initdb: {secret: {name: owner}}}
    backup: {barmanObjectStore: {s3Credentials: {inheritFromIAMRole: false, accessKeyId: {name: s3, key: id}}}}
output:
  dependencies:
    - {apiVersion: v1, kind: Secret, namespace: prod, name: owner}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: s3}
