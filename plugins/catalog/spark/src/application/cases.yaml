name: SparkApplication adds the overhead to each heap
operation: InterpretComponent
desiredObj:
  apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  metadata: {name: shop, namespace: prod}
  spec:
    type: Python
    driver: {memory: 512m}
    executor: {instances: 2, cores: 4, memory: 5g}
    dynamicAllocation: {enabled: true, minExecutors: 3}
output:
  components:
    - name: driver
      replicas: 1
      replicaRequirements: {resourceRequest: {cpu: '1', memory: 896Mi}}
    - name: executor
      replicas: 3
      replicaRequirements: {resourceRequest: {cpu: '4', memory: 7Gi}}
---
name: SparkApplication reads a bare number as MiB
description: Karmada's script answers otherwise.
operation: InterpretComponent
desiredObj:
  apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  metadata: {name: shop, namespace: prod}
  spec: {type: Scala, driver: {memory: 2g, memoryOverhead: '512'}}
output:
  components:
    - name: driver
      replicas: 1
      replicaRequirements: {resourceRequest: {cpu: '1', memory: 2560Mi}}
    - name: executor
      replicas: 1
      replicaRequirements: {resourceRequest: {cpu: '1', memory: 1408Mi}}
---
name: SparkApplication ranks a state that it does not know lowest
description: Karmada's script answers otherwise.
operation: AggregateStatus
desiredObj:
  apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  metadata: {name: shop, namespace: prod}
statusItems:
  - clusterName: east
    applied: true
    status: {applicationState: {state: NEW}, submissionAttempts: 1}
  - clusterName: west
    applied: true
    status: {applicationState: {state: RUNNING}, submissionAttempts: 1}
output:
  aggregatedStatus:
    apiVersion: sparkoperator.k8s.io/v1beta2
    kind: SparkApplication
    metadata: {name: shop, namespace: prod}
    status:
      applicationState: {state: RUNNING}
      lastSubmissionAttemptTime: ''
      terminationTime: ''
      executionAttempts: 0
      submissionAttempts: 2
