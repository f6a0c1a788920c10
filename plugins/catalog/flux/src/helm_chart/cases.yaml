name: HelmChart v1 reports the generation that it observed
operation: InterpretStatus
observedObj:
  apiVersion: source.toolkit.fluxcd.io/v1
  kind: HelmChart
  metadata:
    name: shop
    namespace: prod
    generation: 2
    annotations: {resourcetemplate.karmada.io/generation: '4'}
  status: {observedGeneration: 2, observedChartName: shop}
output:
  status:
    observedChartName: shop
    observedGeneration: 2
    generation: 2
    resourceTemplateGeneration: 4
---
name: HelmChart v1 is healthy when it was packaged from a repository
operation: InterpretHealth
observedObj:
  apiVersion: source.toolkit.fluxcd.io/v1
  kind: HelmChart
  metadata: {name: shop, namespace: prod}
  status: {conditions: [{type: Ready, status: 'True', reason: ChartPackageSucceeded}]}
output: {healthy: true}
---
name: HelmChart v1beta2 is healthy when it was pulled
operation: InterpretHealth
observedObj:
  apiVersion: source.toolkit.fluxcd.io/v1beta2
  kind: HelmChart
  metadata: {name: shop, namespace: prod}
  status: {conditions: [{type: Ready, status: 'True', reason: ChartPullSucceeded}]}
output: {healthy: true}
---
name: HelmChart v1beta2 reports the generation that it observed
description: Karmada's script answers otherwise.
operation: InterpretStatus
observedObj:
  apiVersion: source.toolkit.fluxcd.io/v1beta2
  kind: HelmChart
  metadata: {name: shop, namespace: prod, generation: 2}
  status: {observedGeneration: 2}
output: {status: {observedGeneration: 2, generation: 2}}
---
name: HelmChart v1beta2 is healthy when it was packaged from a repository
description: Karmada's script answers otherwise.
operation: InterpretHealth
observedObj:
  apiVersion: source.toolkit.fluxcd.io/v1beta2
  kind: HelmChart
  metadata: {name: shop, namespace: prod}
  status: {conditions: [{type: Ready, status: 'True', reason: ChartPackageSucceeded}]}
output: {healthy: true}
