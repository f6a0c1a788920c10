name: FlinkDeployment has a task manager for every two slots
operation: InterpretComponent
desiredObj:
  apiVersion: flink.apache.org/v1beta1
  kind: FlinkDeployment
  metadata: {name: shop, namespace: prod}
  spec:
    job: {parallelism: 5}
    flinkConfiguration: {taskmanager.numberOfTaskSlots: '2'}
    taskManager: {resource: {cpu: 0.5, memory: 2Gi}}
    jobManager: {resource: {cpu: 1}}
output:
  components:
    - {name: jobmanager, replicas: 1, replicaRequirements: {resourceRequest: {cpu: '1'}}}
    - name: taskmanager
      replicas: 3
      replicaRequirements: {resourceRequest: {cpu: 500m, memory: 2Gi}}
---
name: FlinkDeployment reads Flink's own units
description: Karmada's script answers otherwise.
operation: InterpretReplica
desiredObj:
  apiVersion: flink.apache.org/v1beta1
  kind: FlinkDeployment
  metadata: {name: shop, namespace: prod}
  spec:
    jobManager: {resource: {cpu: 1, memory: 1g}}
    taskManager: {resource: {cpu: 2, memory: 4g}}
output: {replica: 2, requires: {resourceRequest: {cpu: '2', memory: 4Gi}, namespace: prod}}
---
name: FlinkDeployment is healthy when another cluster would not help
operation: InterpretHealth
observedObj:
  apiVersion: flink.apache.org/v1beta1
  kind: FlinkDeployment
  metadata: {name: shop, namespace: prod}
  status: {jobStatus: {state: RECONCILING}, error: 'pod: ImagePullBackOff'}
output: {healthy: true}
---
name: FlinkDeployment reads m and M as MiB
description: Karmada's script answers otherwise.
operation: InterpretComponent
desiredObj:
  apiVersion: flink.apache.org/v1beta1
  kind: FlinkDeployment
  metadata: {name: shop, namespace: prod}
  spec:
    jobManager: {resource: {cpu: 1, memory: 2048m}}
    taskManager: {resource: {cpu: 1, memory: 1400M}}
output:
  components:
    - name: jobmanager
      replicas: 1
      replicaRequirements: {resourceRequest: {cpu: '1', memory: 2Gi}}
    - name: taskmanager
      replicas: 1
      replicaRequirements: {resourceRequest: {cpu: '1', memory: 1400Mi}}
---
name: FlinkDeployment reads a fraction as a quantity, as the operator does
description: Karmada's script answers otherwise.
operation: InterpretComponent
desiredObj:
  apiVersion: flink.apache.org/v1beta1
  kind: FlinkDeployment
  metadata: {name: shop, namespace: prod}
  spec:
    jobManager: {resource: {cpu: 1, memory: 1.5g}}
    taskManager: {resource: {cpu: 1, memory: 1.5 GiB}}
output:
  components:
    - name: jobmanager
      replicas: 1
      replicaRequirements: {resourceRequest: {cpu: '1', memory: 1500M}}
    - name: taskmanager
      replicas: 1
      replicaRequirements: {resourceRequest: {cpu: '1', memory: 1536Mi}}
---
name: FlinkDeployment is sized by resources, or else by Flink's options
description: Karmada's script answers otherwise.
operation: InterpretComponent
desiredObj:
  apiVersion: flink.apache.org/v1beta1
  kind: FlinkDeployment
  metadata: {name: shop, namespace: prod}
  spec:
    flinkConfiguration:
      jobmanager.memory.process.size: 1600 mb
      kubernetes.jobmanager.cpu.amount: '0.5'
      taskmanager.memory.process.size: 1g
    taskManager:
      resource: {cpu: 8, memory: 16g}
      resources: {requests: {cpu: '2'}, limits: {cpu: '4', memory: 4Gi}}
output:
  components:
    - name: jobmanager
      replicas: 1
      replicaRequirements: {resourceRequest: {cpu: 500m, memory: 1600Mi}}
    - name: taskmanager
      replicas: 1
      replicaRequirements: {resourceRequest: {cpu: '2', memory: 4Gi}}
---
name: FlinkDeployment needs room for the containers beside its own
description: Karmada's script answers otherwise.
operation: InterpretComponent
desiredObj:
  apiVersion: flink.apache.org/v1beta1
  kind: FlinkDeployment
  metadata: {name: shop, namespace: prod}
  spec:
    podTemplate:
      spec:
        containers:
          - {name: flink-main-container, resources: {requests: {cpu: '9'}}}
          - {name: logs, resources: {requests: {cpu: 100m}}}
    jobManager: {resource: {cpu: 1, memory: 1Gi}}
    taskManager:
      resource: {cpu: 1, memory: 1Gi}
      podTemplate:
        spec:
          containers: [{name: logs, resources: {requests: {cpu: 200m}}}]
          initContainers: [{name: proxy, restartPolicy: Always, resources: {requests: {memory: 512Mi}}}]
output:
  components:
    - name: jobmanager
      replicas: 1
      replicaRequirements: {resourceRequest: {cpu: 1100m, memory: 1Gi}}
    - name: taskmanager
      replicas: 1
      replicaRequirements: {resourceRequest: {cpu: 1200m, memory: 1536Mi}}
---
name: FlinkDeployment has no state while its member is silent
description: Karmada's script answers otherwise.
operation: AggregateStatus
desiredObj:
  apiVersion: flink.apache.org/v1beta1
  kind: FlinkDeployment
  metadata: {name: shop, namespace: prod}
  status: {lifecycleState: STABLE, jobManagerDeploymentStatus: READY}
statusItems: [{clusterName: east, applied: true}]
output:
  aggregatedStatus:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkDeployment
    metadata: {name: shop, namespace: prod}
    status: {error: '', observedGeneration: 0}
