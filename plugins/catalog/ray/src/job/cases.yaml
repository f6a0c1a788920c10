name: RayJob shows the member that failed
operation: AggregateStatus
desiredObj: {apiVersion: ray.io/v1, kind: RayJob, metadata: {name: shop, namespace: prod}}
statusItems:
  - clusterName: east
    applied: true
    status: {jobDeploymentStatus: Complete, jobStatus: SUCCEEDED}
  - clusterName: west
    applied: true
    status: {jobDeploymentStatus: Failed, jobStatus: FAILED, reason: AppFailed}
output:
  aggregatedStatus:
    apiVersion: ray.io/v1
    kind: RayJob
    metadata: {name: shop, namespace: prod}
    status: {jobDeploymentStatus: Failed, reason: AppFailed, jobStatus: FAILED}
---
name: RayJob depends on what its submitter names
operation: InterpretDependency
desiredObj:
  apiVersion: ray.io/v1
  kind: RayJob
  metadata: {name: shop, namespace: prod}
  spec:
    submitterPodTemplate:
      spec:
        imagePullSecrets: [{name: registry}]
        volumes: [{name: config, configMap: {name: settings}}]
output:
  dependencies:
    - {apiVersion: v1, kind: ConfigMap, namespace: prod, name: settings}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: registry}
---
name: RayJob is running until it is complete everywhere
description: Karmada's script answers otherwise.
operation: AggregateStatus
desiredObj:
  apiVersion: ray.io/v1
  kind: RayJob
  metadata: {name: shop, namespace: prod}
statusItems:
  - {clusterName: east, applied: true, status: {jobDeploymentStatus: Complete, jobStatus: SUCCEEDED}}
  - {clusterName: west, applied: true, status: {jobDeploymentStatus: Running, jobStatus: RUNNING}}
output:
  aggregatedStatus:
    apiVersion: ray.io/v1
    kind: RayJob
    metadata: {name: shop, namespace: prod}
    status:
      jobDeploymentStatus: Running
      jobStatus: RUNNING
---
name: RayJob of v1alpha1 is unhealthy when its job has failed
operation: InterpretHealth
observedObj:
  apiVersion: ray.io/v1alpha1
  kind: RayJob
  metadata: {name: shop, namespace: prod, generation: 3}
  spec: {}
  status: {observedGeneration: 3, jobDeploymentStatus: Complete, jobStatus: FAILED}
output: {healthy: false}
