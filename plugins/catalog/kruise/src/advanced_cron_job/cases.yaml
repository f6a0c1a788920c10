name: AdvancedCronJob lists every member's active jobs
operation: AggregateStatus
desiredObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: AdvancedCronJob
  metadata: {name: shop, namespace: prod}
statusItems:
  - clusterName: east
    applied: true
    status: {type: Job, active: [{name: a}], lastScheduleTime: '2026-03-01T08:00:00Z'}
  - {clusterName: west, applied: true, status: {active: [{name: b}]}}
output:
  aggregatedStatus:
    apiVersion: apps.kruise.io/v1alpha1
    kind: AdvancedCronJob
    metadata: {name: shop, namespace: prod}
    status: {active: [{name: a}, {name: b}], type: Job, lastScheduleTime: '2026-03-01T08:00:00Z'}
---
name: AdvancedCronJob depends on what its jobs' pods name
operation: InterpretDependency
desiredObj:
  apiVersion: apps.kruise.io/v1alpha1
  kind: AdvancedCronJob
  metadata: {name: shop, namespace: prod}
  spec:
    template:
      jobTemplate:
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
name: AdvancedCronJob needs the Secrets with which it pulls images
operation: InterpretDependency
desiredObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: AdvancedCronJob
  metadata: {name: shop, namespace: prod}
  spec: {template: {imageListPullJobTemplate: {spec: {pullSecrets: [registry]}}}}
output: {dependencies: [{apiVersion: v1, kind: Secret, namespace: prod, name: registry}]}
