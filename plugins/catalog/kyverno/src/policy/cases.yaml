name: ClusterPolicy counts a missing number of rules as zero
description: Karmada's script answers otherwise.
operation: AggregateStatus
desiredObj: {apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: shop}}
statusItems:
  - {clusterName: east, applied: true, status: {ready: true, rulecount: {validate: 2}}}
  - clusterName: west
    applied: true
    status: {ready: true, rulecount: {validate: 2, mutate: 1}}
output:
  aggregatedStatus:
    apiVersion: kyverno.io/v1
    kind: ClusterPolicy
    metadata: {name: shop}
    status: {ready: true, rulecount: {validate: 4, generate: 0, mutate: 1, verifyimages: 0}}
---
name: Policy is healthy by its condition alone
operation: InterpretHealth
observedObj:
  apiVersion: kyverno.io/v1
  kind: Policy
  metadata: {name: shop, namespace: prod}
  status: {conditions: [{type: Ready, status: 'True', reason: Succeeded, message: stored}]}
output: {healthy: true}
