apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: checkout, namespace: shop}
spec:
  replicas: 5
  strategy:
    canary:
      analysis:
        templates: [{templateName: error-rate}]
  template:
    spec:
      containers:
        - name: checkout
          image: registry.example/checkout:2
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: payment-key}
