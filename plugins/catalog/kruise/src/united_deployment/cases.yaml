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
      conditions: [{type: SubsetUpdated, status: 'False', message: east=stuck}]
      observedGeneration: 4
