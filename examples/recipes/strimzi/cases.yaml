name: a member that says only NotReady keeps the template from being Ready
operation: AggregateStatus
desiredObj: &shop
  apiVersion: kafka.strimzi.io/v1
  kind: Kafka
  metadata: {name: shop, namespace: prod, generation: 5}
statusItems:
  - clusterName: east
    applied: true
    status:
      conditions: [{type: Ready, status: "True"}]
      kafkaVersion: 4.0.0
      listeners: [{name: tls, addresses: [{host: east.example, port: 9093}]}]
      observedGeneration: 2
      generation: 2
      resourceTemplateGeneration: 5
  - clusterName: west
    applied: true
    status:
      conditions:
        - {type: Warning, status: "True", reason: Storage, message: ephemeral}
        - {type: Warning, status: "True", reason: Replicas, message: one replica}
        - {type: NotReady, status: "True", reason: TimeoutException, message: pods are not up}
      observedGeneration: 1
      generation: 1
      resourceTemplateGeneration: 5
output:
  aggregatedStatus:
    <<: *shop
    status:
      conditions:
        - {type: NotReady, status: "True", reason: TimeoutException, message: west=pods are not up}
        - {type: Ready, status: Unknown, reason: MemberNotReporting, message: west=does not report this condition}
        - {type: Warning, status: "True", reason: Storage, message: "west=ephemeral, west=one replica"}
      listeners: [{name: tls, addresses: [{host: east.example, port: 9093}]}]
      observedGeneration: 5
---
name: Ready with a warning is healthy
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: Kafka
  metadata: {name: shop, namespace: prod, generation: 2}
  status: {observedGeneration: 2, conditions: [{type: Warning, status: "True"}, {type: Ready, status: "True"}]}
output: {healthy: true}
---
name: NotReady is not
operation: InterpretHealth
observedObj:
  apiVersion: kafka.strimzi.io/v1
  kind: Kafka
  metadata: {name: shop, namespace: prod, generation: 2}
  status: {observedGeneration: 2, conditions: [{type: NotReady, status: "True"}]}
output: {healthy: false}
---
name: the metrics' config and a listener's certificate travel
operation: InterpretDependency
desiredObj:
  apiVersion: kafka.strimzi.io/v1
  kind: Kafka
  metadata: {name: shop, namespace: prod}
  spec:
    kafka:
      metricsConfig: {valueFrom: {configMapKeyRef: {name: metrics, key: kafka.yml}}}
      listeners: [{name: plain}, {name: tls, configuration: {brokerCertChainAndKey: {secretName: broker}}}]
output:
  dependencies:
    - {apiVersion: v1, kind: ConfigMap, namespace: prod, name: metrics}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: broker}
