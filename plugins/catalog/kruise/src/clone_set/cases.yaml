name: CloneSet sums the members, and waits for one that lags
operation: AggregateStatus
desiredObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: CloneSet
  metadata: {name: shop, namespace: prod, generation: 4}
  status: {observedGeneration: 3}
statusItems:
  - clusterName: east
    applied: true
    status:
      generation: 2
      observedGeneration: 2
      resourceTemplateGeneration: 4
      replicas: 2
      readyReplicas: 2
      updateRevision: b
  - clusterName: west
    applied: true
    status:
      generation: 2
      observedGeneration: 2
      resourceTemplateGeneration: 3
      replicas: 3
      readyReplicas: 1
output:
  aggregatedStatus:
    apiVersion: apps.kruise.io/v1alpha1
    kind: CloneSet
    metadata: {name: shop, namespace: prod, generation: 4}
    status:
      observedGeneration: 3
      replicas: 5
      readyReplicas: 3
      availableReplicas: 0
      updatedReplicas: 0
      updatedReadyReplicas: 0
      expectedUpdatedReplicas: 0
      updateRevision: b
      currentRevision: ''
      labelSelector: ''
---
name: CloneSet takes a missing count for one replica
description: Karmada's script answers otherwise.
operation: InterpretReplica
desiredObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: CloneSet
  metadata: {name: shop, namespace: prod}
  spec:
    template: {spec: {containers: [{name: app, resources: {requests: {cpu: 500m, memory: 1Gi}}}]}}
output: {replica: 1, requires: {resourceRequest: {cpu: 500m, memory: 1Gi}}}
---
name: CloneSet takes its share of the replicas
operation: ReviseReplica
desiredObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: CloneSet
  metadata: {name: shop, namespace: prod}
  spec: {replicas: 5}
inputReplicas: 2
output:
  revised:
    apiVersion: apps.kruise.io/v1alpha1
    kind: CloneSet
    metadata: {name: shop, namespace: prod}
    spec: {replicas: 2}
---
name: CloneSet depends on nothing if its pods name nothing
description: Karmada's script answers otherwise.
operation: InterpretDependency
desiredObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: CloneSet
  metadata: {name: shop, namespace: prod}
  spec:
    template: {spec: {containers: [{name: app, resources: {requests: {cpu: 500m, memory: 1Gi}}}]}}
output: {dependencies: []}
---
name: CloneSet reports the generations
operation: InterpretStatus
observedObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: CloneSet
  metadata:
    name: shop
    namespace: prod
    generation: 2
    annotations: {resourcetemplate.karmada.io/generation: '4'}
  status: {observedGeneration: 2, replicas: 2, collisionCount: 0}
output:
  status: {replicas: 2, observedGeneration: 2, generation: 2, resourceTemplateGeneration: 4}
---
name: CloneSet is unhealthy before it has a status
description: Karmada's script answers otherwise.
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: CloneSet
  metadata: {name: shop, namespace: prod, generation: 4}
  spec: {replicas: 1}
output: {healthy: false}
---
name: CloneSet is not healthy on its old pods
description: Karmada's script answers otherwise.
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: CloneSet
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {replicas: 1}
  status: {observedGeneration: 3, replicas: 2, updatedReplicas: 1, availableReplicas: 1}
output: {healthy: false}
---
name: CloneSet is healthy at its partition
description: Karmada's script answers otherwise.
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: CloneSet
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {replicas: 4, updateStrategy: {partition: 3}}
  status: {observedGeneration: 3, replicas: 4, updatedReplicas: 1, availableReplicas: 4}
output: {healthy: true}
---
name: CloneSet is not healthy at its partition while a pod is down
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: CloneSet
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {replicas: 4, updateStrategy: {partition: 3}}
  status: {observedGeneration: 3, replicas: 4, updatedReplicas: 1, availableReplicas: 3}
output: {healthy: false}
---
name: CloneSet rounds a partition up
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: CloneSet
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {replicas: 4, updateStrategy: {rollingUpdate: {partition: 30%}}}
  status: {observedGeneration: 3, replicas: 4, updatedReplicas: 2, availableReplicas: 4}
output: {healthy: true}
---
name: CloneSet updates one pod under any partition short of 100%
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: CloneSet
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {replicas: 4, updateStrategy: {rollingUpdate: {partition: 99%}}}
  status: {observedGeneration: 3, replicas: 4, updatedReplicas: 0, availableReplicas: 4}
output: {healthy: false}
---
name: CloneSet is healthy while its pods are replaced by hand
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: CloneSet
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {replicas: 4, updateStrategy: {type: OnDelete}}
  status: {observedGeneration: 3, replicas: 4, updatedReplicas: 0, availableReplicas: 4}
output: {healthy: true}
---
name: CloneSet needs room for its sidecar, at its priority
description: Karmada's script answers otherwise.
operation: InterpretReplica
desiredObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: CloneSet
  metadata: {name: shop, namespace: prod}
  spec:
    replicas: 2
    template:
      spec:
        priorityClassName: high
        containers: [{name: app, resources: {requests: {cpu: '1'}}}]
        initContainers: [{name: proxy, restartPolicy: Always, resources: {requests: {cpu: 500m}}}]
output: {replica: 2, requires: {resourceRequest: {cpu: 1500m}, priorityClassName: high}}
---
name: CloneSet needs the claims of its devices
description: Karmada's script answers otherwise.
operation: InterpretDependency
desiredObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: CloneSet
  metadata: {name: shop, namespace: prod}
  spec:
    template:
      spec:
        serviceAccountName: shop
        resourceClaims:
          - {name: a, resourceClaimName: shared}
          - {name: b, resourceClaimTemplateName: one-card}
output:
  dependencies:
    - {apiVersion: v1, kind: ServiceAccount, namespace: prod, name: shop}
    - apiVersion: resource.k8s.io/v1
      kind: ResourceClaim
      namespace: prod
      name: shared
    - apiVersion: resource.k8s.io/v1
      kind: ResourceClaimTemplate
      namespace: prod
      name: one-card
