# Leaves the status of every template alone, whatever its kind.
# Bindings still get their members' statuses and the FullyApplied condition.
apiVersion: wasmada.io/v1alpha1
kind: InterpreterPlugin
metadata:
  name: keep-status
spec:
  module: builtin:noop
  targets:
    - {apiVersion: "*", kind: "*"}
