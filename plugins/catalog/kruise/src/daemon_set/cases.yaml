name: DaemonSet is observed once every member has caught up
operation: AggregateStatus
desiredObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: DaemonSet
  metadata: {name: shop, namespace: prod, generation: 4}
statusItems:
  - clusterName: east
    applied: true
    status:
      generation: 2
      observedGeneration: 2
      resourceTemplateGeneration: 4
      numberReady: 2
      daemonSetHash: abc
  - clusterName: west
    applied: true
    status:
      generation: 2
      observedGeneration: 2
      resourceTemplateGeneration: 4
      numberReady: 5
output:
  aggregatedStatus:
    apiVersion: apps.kruise.io/v1alpha1
    kind: DaemonSet
    metadata: {name: shop, namespace: prod, generation: 4}
    status:
      currentNumberScheduled: 0
      desiredNumberScheduled: 0
      updatedNumberScheduled: 0
      numberMisscheduled: 0
      numberReady: 7
      numberAvailable: 0
      numberUnavailable: 0
      daemonSetHash: abc
      observedGeneration: 4
---
name: DaemonSet depends on what its pods name
operation: InterpretDependency
desiredObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: DaemonSet
  metadata: {name: shop, namespace: prod}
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
name: DaemonSet is unhealthy while a node has an old pod
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: DaemonSet
  metadata: {name: shop, namespace: prod, generation: 4}
  status:
    observedGeneration: 4
    desiredNumberScheduled: 3
    updatedNumberScheduled: 2
    numberAvailable: 3
output: {healthy: false}
---
name: DaemonSet has an empty hash until a member reports one
description: Karmada's script answers otherwise.
operation: AggregateStatus
desiredObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: DaemonSet
  metadata: {name: shop, namespace: prod, generation: 4}
statusItems:
  - {clusterName: east, applied: true}
output:
  aggregatedStatus:
    apiVersion: apps.kruise.io/v1alpha1
    kind: DaemonSet
    metadata: {name: shop, namespace: prod, generation: 4}
    status:
      currentNumberScheduled: 0
      desiredNumberScheduled: 0
      updatedNumberScheduled: 0
      numberMisscheduled: 0
      numberReady: 0
      numberAvailable: 0
      numberUnavailable: 0
      daemonSetHash: ''
      observedGeneration: 0
---
name: DaemonSet is healthy while its pods are replaced by hand
description: Karmada's script answers otherwise.
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: DaemonSet
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {updateStrategy: {type: OnDelete}}
  status:
    observedGeneration: 3
    desiredNumberScheduled: 4
    updatedNumberScheduled: 0
    numberAvailable: 4
output: {healthy: true}
---
name: DaemonSet rounds a partition down
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: DaemonSet
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {updateStrategy: {rollingUpdate: {partition: 30%}}}
  status:
    observedGeneration: 3
    desiredNumberScheduled: 4
    updatedNumberScheduled: 2
    numberAvailable: 4
output: {healthy: false}
---
name: DaemonSet is healthy while only some nodes are to be updated
operation: InterpretHealth
observedObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: DaemonSet
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {updateStrategy: {rollingUpdate: {selector: {matchLabels: {canary: a}}}}}
  status:
    observedGeneration: 3
    desiredNumberScheduled: 4
    updatedNumberScheduled: 1
    numberAvailable: 4
output: {healthy: true}
---
name: DaemonSet of v1beta1 has a revision in place of a hash
operation: AggregateStatus
desiredObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: DaemonSet
  metadata: {name: shop, namespace: prod, generation: 3}
statusItems:
  - {clusterName: east, applied: true, status: {numberReady: 2, updateRevision: b}}
output:
  aggregatedStatus:
    apiVersion: apps.kruise.io/v1beta1
    kind: DaemonSet
    metadata: {name: shop, namespace: prod, generation: 3}
    status:
      currentNumberScheduled: 0
      desiredNumberScheduled: 0
      updatedNumberScheduled: 0
      numberMisscheduled: 0
      numberReady: 2
      numberAvailable: 0
      numberUnavailable: 0
      updateRevision: b
      observedGeneration: 0
