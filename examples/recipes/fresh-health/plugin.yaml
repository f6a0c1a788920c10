# Healthy only if Ready is True for the spec that the member has now.
apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata:
  name: fresh-health
spec:
  module: builtin:rules
  targets:
    - {apiVersion: example.io/v1, kind: Database}
  config:
    health: >
      cel.bind(now, self.metadata.generation,
        self.?status.observedGeneration.orValue(now) == now &&
        self.?status.conditions.orValue([]).exists(c,
          c.type == 'Ready' && c.status == 'True' && c.?observedGeneration.orValue(now) == now))
