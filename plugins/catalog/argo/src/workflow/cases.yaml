name: Workflow depends on a volume's Secret
description: Karmada's script answers otherwise.
operation: InterpretDependency
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: shop, namespace: prod}
  spec: {serviceAccountName: default, volumes: [{name: keys, secret: {secretName: keys}}]}
output: {dependencies: [{apiVersion: v1, kind: Secret, namespace: prod, name: keys}]}
---
name: Workflow keeps the member's progress
operation: Retain
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: shop, namespace: prod}
  spec: {entrypoint: main}
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: shop, namespace: prod}
  spec: {entrypoint: main, suspend: true}
  status: {phase: Running}
output:
  retained:
    apiVersion: argoproj.io/v1alpha1
    kind: Workflow
    metadata: {name: shop, namespace: prod}
    spec: {entrypoint: main, suspend: true}
    status: {phase: Running}
---
name: Workflow needs only a place to run
operation: InterpretReplica
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: shop, namespace: prod}
  spec: {parallelism: 3, nodeSelector: {disk: ssd}}
output: {replica: 3, requires: {nodeClaim: {nodeSelector: {disk: ssd}}}}
