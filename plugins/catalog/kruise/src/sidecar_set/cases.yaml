name: SidecarSet counts no pods when it has no members
description: Karmada's script answers otherwise.
operation: AggregateStatus
desiredObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: SidecarSet
  metadata: {name: shop}
  status: {matchedPods: 3}
output:
  aggregatedStatus:
    apiVersion: apps.kruise.io/v1alpha1
    kind: SidecarSet
    metadata: {name: shop}
    status: {matchedPods: 0, updatedPods: 0, readyPods: 0}
---
name: SidecarSet reports zero for what is not counted yet
operation: InterpretStatus
observedObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: SidecarSet
  metadata: {name: shop}
  status: {matchedPods: 3}
output: {status: {matchedPods: 3, updatedPods: 0, readyPods: 0}}
---
name: SidecarSet is healthy when it matches no pod
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: SidecarSet
  metadata: {name: shop}
  status: {matchedPods: 0}
output: {healthy: true}
---
name: SidecarSet depends on what its init containers and pull secrets name
description: Karmada's script answers otherwise.
operation: InterpretDependency
desiredObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: SidecarSet
  metadata: {name: shop}
  spec:
    initContainers: [{name: setup, envFrom: [{configMapRef: {name: settings}}]}]
    imagePullSecrets: [{name: registry}]
    volumes: [{name: logs, persistentVolumeClaim: {claimName: logs}}]
output:
  dependencies:
    - {apiVersion: v1, kind: ConfigMap, name: settings}
    - {apiVersion: v1, kind: Secret, name: registry}
    - {apiVersion: v1, kind: PersistentVolumeClaim, name: logs}
---
name: SidecarSet is healthy while it leaves running pods alone
description: Karmada's script answers otherwise.
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: SidecarSet
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {updateStrategy: {type: NotUpdate}}
  status: {observedGeneration: 3, matchedPods: 4, updatedPods: 1, readyPods: 4}
output: {healthy: true}
---
name: SidecarSet is not healthy at its partition while a pod is down
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: SidecarSet
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {updateStrategy: {partition: 3}}
  status: {observedGeneration: 3, matchedPods: 4, updatedPods: 1, readyPods: 3}
output: {healthy: false}
