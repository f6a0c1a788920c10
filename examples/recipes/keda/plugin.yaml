# A ScaledObject's status, health and authentications.
apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata:
  name: keda
spec:
  module: builtin:rules
  targets:
    - {apiVersion: keda.sh/v1alpha1, kind: ScaledObject}
  config:
    aggregate:
      conditions: {conditions: {trueWins: [Active]}}
      lastActiveTime: max
      health.*.numberOfFailures: max
      health.*.status: {worst: ["*", Happy]}
      triggersActivity.*.isActive: any
      "*": agreed
    health: >
      cel.bind(holds, self.?status.conditions.orValue([]).filter(c, c.status == 'True').map(c, c.type),
        'Ready' in holds && !('Fallback' in holds))
    dependencies:
      - apiVersion: keda.sh/v1alpha1
        kind: TriggerAuthentication
        each: spec.triggers[*].authenticationRef
        name: name
        if: ref.?kind.orValue('') != 'ClusterTriggerAuthentication'
      - apiVersion: keda.sh/v1alpha1
        kind: ClusterTriggerAuthentication
        each: spec.triggers[*].authenticationRef
        name: name
        clusterScoped: true
        if: ref.?kind.orValue('') == 'ClusterTriggerAuthentication'
