- clusterName: east
  applied: true
  status: {replicas: 3, readyReplicas: 3, phase: Healthy}
- clusterName: west
  applied: true
  status: {replicas: 2, readyReplicas: 1, phase: Progressing}
