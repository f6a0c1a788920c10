name: one member's activity and another's fallback both show
operation: AggregateStatus
desiredObj: &shop
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: shop, namespace: prod}
statusItems:
  - clusterName: east
    applied: true
    status:
      conditions: [{type: Active, status: "True", message: busy}, {type: Fallback, status: "False"}]
      health: {s0-queue: {numberOfFailures: 0, status: Happy}}
      hpaName: keda-hpa-shop
      originalReplicaCount: 2
  - clusterName: west
    applied: true
    status:
      conditions: [{type: Active, status: "False"}, {type: Fallback, status: "True", message: no queue}]
      health: {s0-queue: {numberOfFailures: 4, status: Failing}}
      hpaName: keda-hpa-shop
      originalReplicaCount: 5
output:
  aggregatedStatus:
    <<: *shop
    status:
      conditions: [{type: Active, status: "True", message: east=busy}, {type: Fallback, status: "True", message: west=no queue}]
      health: {s0-queue: {numberOfFailures: 4, status: Failing}}
      hpaName: keda-hpa-shop
---
name: idle is healthy
operation: InterpretHealth
observedObj:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: shop, namespace: prod, generation: 2}
  status: {conditions: [{type: Ready, status: "True"}, {type: Active, status: "False"}]}
output: {healthy: true}
---
name: falling back is not
operation: InterpretHealth
observedObj:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: shop, namespace: prod, generation: 2}
  status: {conditions: [{type: Ready, status: "True"}, {type: Fallback, status: "True"}]}
output: {healthy: false}
---
name: each authentication is of the kind that it names
operation: InterpretDependency
desiredObj:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: shop, namespace: prod}
  spec:
    triggers:
      - {type: cron}
      - {type: rabbitmq, authenticationRef: {name: queue}}
      - {type: prometheus, authenticationRef: {kind: ClusterTriggerAuthentication, name: metrics}}
output:
  dependencies:
    - {apiVersion: keda.sh/v1alpha1, kind: TriggerAuthentication, namespace: prod, name: queue}
    - {apiVersion: keda.sh/v1alpha1, kind: ClusterTriggerAuthentication, name: metrics}
