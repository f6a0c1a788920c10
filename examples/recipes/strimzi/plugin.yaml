# A Strimzi Kafka's status, health and usual references.
apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata:
  name: strimzi
spec:
  module: builtin:rules
  targets:
    - {apiVersion: kafka.strimzi.io/*, kind: Kafka}
  config:
    aggregate:
      conditions: conditions
      observedGeneration: generation
      kafkaVersion: agreed
      kafkaMetadataVersion: agreed
      listeners[name].addresses: union
      listeners[name].bootstrapServers: agreed
    health: >
      self.?status.observedGeneration.orValue(0) == self.metadata.generation &&
      self.?status.conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'True')
    dependencies:
      - {apiVersion: v1, kind: ConfigMap, name: spec.kafka.metricsConfig.valueFrom.configMapKeyRef.name}
      - {apiVersion: v1, kind: ConfigMap, name: spec.kafka.logging.valueFrom.configMapKeyRef.name}
      - {apiVersion: v1, kind: Secret, name: 'spec.kafka.listeners[*].configuration.brokerCertChainAndKey.secretName'}
