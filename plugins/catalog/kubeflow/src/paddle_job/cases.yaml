name: PaddleJob can have workers alone
operation: InterpretComponent
desiredObj:
  apiVersion: kubeflow.org/v1
  kind: PaddleJob
  metadata: {name: shop, namespace: prod}
  spec:
    paddleReplicaSpecs:
      Worker:
        replicas: 2
        template: {spec: {containers: [{name: app, resources: {requests: {cpu: 500m, memory: 1Gi}}}]}}
output:
  components:
    - name: worker
      replicas: 2
      replicaRequirements: {resourceRequest: {cpu: 500m, memory: 1Gi}}
---
name: PaddleJob is unhealthy once it has failed
operation: InterpretHealth
observedObj:
  apiVersion: kubeflow.org/v1
  kind: PaddleJob
  metadata: {name: shop, namespace: prod}
  status: {conditions: [{type: Created, status: 'True'}, {type: Failed, status: 'True'}]}
output: {healthy: false}
