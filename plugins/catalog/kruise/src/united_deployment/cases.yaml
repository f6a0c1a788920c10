name: UnitedDeployment finds the pods inside its subsets' template
description: Karmada's script answers otherwise.
operation: InterpretDependency
desiredObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: UnitedDeployment
  metadata: {name: shop, namespace: prod}
  spec:
    template:
      cloneSetTemplate:
        spec:
          template:
            spec:
              imagePullSecrets: [{name: registry}]
              volumes: [{name: config, configMap: {name: settings}}]
output:
  dependencies:
    - {apiVersion: v1, kind: ConfigMap, namespace: prod, name: settings}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: registry}
---
name: UnitedDeployment counts ready pods as available
description: Karmada's script answers otherwise.
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: UnitedDeployment
  metadata: {name: shop, namespace: prod, generation: 4}
  spec: {replicas: 2}
  status: {observedGeneration: 4, updatedReplicas: 2, readyReplicas: 2}
output: {healthy: true}
---
name: UnitedDeployment shows the worst condition of each type
description: Karmada's script answers otherwise.
operation: AggregateStatus
desiredObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: UnitedDeployment
  metadata: {name: shop, namespace: prod, generation: 4}
statusItems:
  - clusterName: east
    applied: true
    status:
      generation: 2
      observedGeneration: 2
      resourceTemplateGeneration: 4
      replicas: 1
      conditions: [{type: SubsetUpdated, status: 'False', message: stuck}]
  - clusterName: west
    applied: true
    status:
      generation: 2
      observedGeneration: 2
      resourceTemplateGeneration: 4
      replicas: 2
      conditions: [{type: SubsetUpdated, status: 'True'}]
output:
  aggregatedStatus:
    apiVersion: apps.kruise.io/v1alpha1
    kind: UnitedDeployment
    metadata: {name: shop, namespace: prod, generation: 4}
    status:
      replicas: 3
      readyReplicas: 0
      updatedReplicas: 0
      availableReplicas: 0
      unavailableReplicas: 0
      currentRevision: ''
      conditions: [{type: SubsetUpdated, status: 'False', message: east=stuck}]
      observedGeneration: 4
---
name: UnitedDeployment is healthy at the partitions of its subsets
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: UnitedDeployment
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {replicas: 4, updateStrategy: {type: Manual, manualUpdate: {partitions: {a: 9}}}}
  status:
    observedGeneration: 3
    replicas: 4
    updatedReplicas: 2
    readyReplicas: 4
    subsetStatuses: [{name: a, replicas: 2}, {name: b, replicas: 2}]
output: {healthy: true}
---
name: UnitedDeployment holds no more of a subset than it has
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: UnitedDeployment
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {replicas: 4, updateStrategy: {type: Manual, manualUpdate: {partitions: {a: 9}}}}
  status:
    observedGeneration: 3
    replicas: 4
    updatedReplicas: 1
    readyReplicas: 4
    subsetStatuses: [{name: a, replicas: 2}, {name: b, replicas: 2}]
output: {healthy: false}
---
name: UnitedDeployment does not need a volume that a claim template replaces
operation: InterpretDependency
desiredObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: UnitedDeployment
  metadata: {name: shop, namespace: prod}
  spec:
    template:
      statefulSetTemplate:
        spec:
          volumeClaimTemplates: [{metadata: {name: data}}, {metadata: {name: logs}}]
          template:
            spec:
              volumes:
                - {name: data, persistentVolumeClaim: {claimName: unused}}
                - {name: logs, configMap: {name: unused}}
                - {name: seed, persistentVolumeClaim: {claimName: data}}
output:
  dependencies: [{apiVersion: v1, kind: PersistentVolumeClaim, namespace: prod, name: data}]
