name: a claim shows its capacity and access modes
operation: AggregateStatus
desiredObj:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: shop, namespace: prod}
statusItems:
  - clusterName: east
    applied: true
    status: {phase: Bound, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce]}
output:
  aggregatedStatus:
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: shop, namespace: prod}
    status: {phase: Bound, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce]}
---
name: a claim has the least capacity by value, and the modes that all members have
operation: AggregateStatus
desiredObj:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: shop, namespace: prod}
statusItems:
  - clusterName: east
    applied: true
    status: {phase: Bound, capacity: {storage: 10Gi}, accessModes: [ReadOnlyMany, ReadWriteOnce]}
  - clusterName: west
    applied: true
    status: {phase: Bound, capacity: {storage: 9000Mi}, accessModes: [ReadWriteOnce]}
output:
  aggregatedStatus:
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: shop, namespace: prod}
    status: {phase: Bound, capacity: {storage: 9000Mi}, accessModes: [ReadWriteOnce]}
---
name: a claim is pending while a member has not applied it
operation: AggregateStatus
desiredObj:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: shop, namespace: prod}
statusItems:
  - clusterName: east
    applied: true
    status: {phase: Bound, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce]}
  - {clusterName: west, appliedMessage: quota exceeded}
output:
  aggregatedStatus:
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: shop, namespace: prod}
    status: {phase: Pending, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce]}
---
name: a claim that is scheduled nowhere is not bound
operation: AggregateStatus
desiredObj:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: shop, namespace: prod}
  status: {phase: Bound, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce]}
output:
  aggregatedStatus:
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: shop, namespace: prod}
    status: {phase: Pending}
---
name: a claim that is lost anywhere is lost
operation: AggregateStatus
desiredObj:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: shop, namespace: prod}
statusItems:
  - {clusterName: east, applied: true}
  - clusterName: west
    applied: true
    status: {phase: Lost}
output:
  aggregatedStatus:
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: shop, namespace: prod}
    status: {phase: Lost}
---
name: a volume says why it failed
operation: AggregateStatus
desiredObj:
  apiVersion: v1
  kind: PersistentVolume
  metadata: {name: shop}
  status: {phase: Bound, lastPhaseTransitionTime: "2026-03-01T10:01:00Z"}
statusItems:
  - clusterName: east
    applied: true
    status: {phase: Bound}
  - clusterName: west
    applied: true
    status: {phase: Failed, reason: Recycle, message: no recycler}
output:
  aggregatedStatus:
    apiVersion: v1
    kind: PersistentVolume
    metadata: {name: shop}
    status: {phase: Failed, reason: Recycle, message: no recycler}
