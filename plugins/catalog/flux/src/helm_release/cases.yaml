name: HelmRelease v2 is healthy after an upgrade
operation: InterpretHealth
observedObj:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata: {name: shop, namespace: prod, generation: 4}
  status:
    observedGeneration: 4
    conditions: [{type: Ready, status: 'True', reason: UpgradeSucceeded}]
output: {healthy: true}
---
name: HelmRelease v2 is unhealthy while it is ready for an older spec
operation: InterpretHealth
observedObj:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata: {name: shop, namespace: prod, generation: 4}
  status:
    observedGeneration: 3
    conditions: [{type: Ready, status: 'True', reason: UpgradeSucceeded}]
output: {healthy: false}
---
name: HelmRelease v2 sums failures and shows the history
operation: AggregateStatus
desiredObj:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata: {name: shop, namespace: prod, generation: 4}
statusItems:
  - clusterName: east
    applied: true
    status:
      generation: 2
      observedGeneration: 2
      resourceTemplateGeneration: 4
      failures: 1
      history: [{version: 2}]
  - clusterName: west
    applied: true
    status:
      generation: 2
      observedGeneration: 2
      resourceTemplateGeneration: 4
      failures: 2
      lastAttemptedRevision: 1.2.0
output:
  aggregatedStatus:
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: shop, namespace: prod, generation: 4}
    status:
      failures: 3
      installFailures: 0
      upgradeFailures: 0
      history: [{version: 2}]
      lastAttemptedRevision: 1.2.0
      observedGeneration: 4
---
name: HelmRelease v2 depends on its values
operation: InterpretDependency
desiredObj:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata: {name: shop, namespace: prod}
  spec:
    valuesFrom: [{kind: Secret, name: a}, {kind: ConfigMap, name: b}]
    kubeConfig: {configMapRef: {name: target}}
output:
  dependencies:
    - {apiVersion: v1, kind: ConfigMap, namespace: prod, name: b}
    - {apiVersion: v1, kind: ConfigMap, namespace: prod, name: target}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: a}
---
name: HelmRelease v2beta1 does not count a failure again
description: Karmada's script answers otherwise.
operation: AggregateStatus
desiredObj:
  apiVersion: helm.toolkit.fluxcd.io/v2beta1
  kind: HelmRelease
  metadata: {name: shop, namespace: prod, generation: 4}
  status: {failures: 3}
statusItems:
  - clusterName: east
    applied: true
    status: {generation: 2, observedGeneration: 2, resourceTemplateGeneration: 4, failures: 1}
  - clusterName: west
    applied: true
    status: {generation: 2, observedGeneration: 2, resourceTemplateGeneration: 4, failures: 2}
output:
  aggregatedStatus:
    apiVersion: helm.toolkit.fluxcd.io/v2beta1
    kind: HelmRelease
    metadata: {name: shop, namespace: prod, generation: 4}
    status: {failures: 3, observedGeneration: 4}
---
name: HelmRelease v2beta1 depends on the ConfigMap that describes its target
description: Karmada's script answers otherwise.
operation: InterpretDependency
desiredObj:
  apiVersion: helm.toolkit.fluxcd.io/v2beta1
  kind: HelmRelease
  metadata: {name: shop, namespace: prod}
  spec: {chart: {spec: {chart: shop}}, kubeConfig: {configMapRef: {name: target}}}
output:
  dependencies:
    - {apiVersion: v1, kind: ConfigMap, namespace: prod, name: target}
---
name: HelmRelease v2beta1 has no revision when it has no members
description: Karmada's script answers otherwise.
operation: AggregateStatus
desiredObj:
  apiVersion: helm.toolkit.fluxcd.io/v2beta1
  kind: HelmRelease
  metadata: {name: shop, namespace: prod, generation: 4}
  status: {lastReleaseRevision: 3}
output:
  aggregatedStatus:
    apiVersion: helm.toolkit.fluxcd.io/v2beta1
    kind: HelmRelease
    metadata: {name: shop, namespace: prod, generation: 4}
    status:
      failures: 0
      installFailures: 0
      upgradeFailures: 0
      helmChart: ''
      lastAppliedRevision: ''
      lastAttemptedRevision: ''
      lastAttemptedValuesChecksum: ''
      observedGeneration: 4
---
name: HelmRelease of v2beta2 is healthy after an upgrade
operation: InterpretHealth
observedObj:
  apiVersion: helm.toolkit.fluxcd.io/v2beta2
  kind: HelmRelease
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {}
  status:
    observedGeneration: 3
    conditions:
      - type: Ready
        status: 'True'
        reason: UpgradeSucceeded
        lastTransitionTime: '2026-03-01T10:09:00Z'
output: {healthy: true}
