name: StatefulSet is reset when it has no members
operation: AggregateStatus
desiredObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: StatefulSet
  metadata: {name: shop, namespace: prod, generation: 4}
  status: {replicas: 3, currentRevision: a}
output:
  aggregatedStatus:
    apiVersion: apps.kruise.io/v1beta1
    kind: StatefulSet
    metadata: {name: shop, namespace: prod, generation: 4}
    status:
      replicas: 0
      currentRevision: ''
      readyReplicas: 0
      availableReplicas: 0
      currentReplicas: 0
      updatedReplicas: 0
      updatedReadyReplicas: 0
      updateRevision: ''
      observedGeneration: 4
---
name: StatefulSet reads a count that is written as a string
description: Karmada's script answers otherwise.
operation: InterpretReplica
desiredObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: StatefulSet
  metadata: {name: shop, namespace: prod}
  spec:
    replicas: '3'
    template: {spec: {containers: [{name: app, resources: {requests: {cpu: 500m, memory: 1Gi}}}]}}
output: {replica: 3, requires: {resourceRequest: {cpu: 500m, memory: 1Gi}}}
---
name: StatefulSet is healthy once every replica is updated and available
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: StatefulSet
  metadata: {name: shop, namespace: prod, generation: 4}
  spec: {replicas: 2}
  status: {observedGeneration: 4, updatedReplicas: 2, availableReplicas: 2}
output: {healthy: true}
---
name: StatefulSet is healthy at its partition
description: Karmada's script answers otherwise.
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: StatefulSet
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}}
  status: {observedGeneration: 3, replicas: 3, updatedReplicas: 1, availableReplicas: 3}
output: {healthy: true}
---
name: StatefulSet is not healthy short of its partition
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: StatefulSet
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 1}}}
  status: {observedGeneration: 3, replicas: 3, updatedReplicas: 1, availableReplicas: 3}
output: {healthy: false}
---
name: StatefulSet does not need a volume that a claim template replaces
description: Karmada's script answers otherwise.
operation: InterpretDependency
desiredObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: StatefulSet
  metadata: {name: shop, namespace: prod}
  spec:
    volumeClaimTemplates: [{metadata: {name: data}}, {metadata: {name: logs}}]
    template:
      spec:
        volumes:
          - {name: data, persistentVolumeClaim: {claimName: unused}}
          - {name: logs, configMap: {name: unused}}
          - {name: seed, persistentVolumeClaim: {claimName: data}}
output:
  dependencies:
    - {apiVersion: v1, kind: PersistentVolumeClaim, namespace: prod, name: data}
