# The same Rollout in a member, whose controller has paused it.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: shop, namespace: default}
spec:
  replicas: 3
  paused: true
