name: a shared address is listed once, with all its ports and no invented host name
operation: AggregateStatus
desiredObj:
  apiVersion: v1
  kind: Service
  metadata: {name: shop, namespace: prod}
  spec: {type: LoadBalancer}
statusItems:
  - clusterName: east
    applied: true
    status:
      loadBalancer:
        ingress: [{ip: 192.0.2.9, ports: [{port: 443, protocol: TCP}]}, {ip: 192.0.2.1}]
  - clusterName: west
    applied: true
    status:
      loadBalancer:
        ingress: [{ip: 192.0.2.9, ports: [{port: 80, protocol: TCP}]}, {hostname: lb.example.com}]
output:
  aggregatedStatus:
    apiVersion: v1
    kind: Service
    metadata: {name: shop, namespace: prod}
    spec: {type: LoadBalancer}
    status:
      loadBalancer:
        ingress:
          - {hostname: lb.example.com}
          - {ip: 192.0.2.1}
          - {ip: 192.0.2.9, ports: [{port: 80, protocol: TCP}, {port: 443, protocol: TCP}]}
---
name: a Service of another type gets no addresses
operation: AggregateStatus
desiredObj:
  apiVersion: v1
  kind: Service
  metadata: {name: shop, namespace: prod}
  spec: {type: ClusterIP}
  status: {loadBalancer: {}}
statusItems:
  - clusterName: east
    applied: true
    status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
output:
  aggregatedStatus:
    apiVersion: v1
    kind: Service
    metadata: {name: shop, namespace: prod}
    spec: {type: ClusterIP}
    status: {loadBalancer: {}}
---
name: a Service of another type is healthy without an address
operation: InterpretHealth
observedObj:
  apiVersion: v1
  kind: Service
  metadata: {name: shop, namespace: prod}
  spec: {type: NodePort}
output:
  healthy: true
---
name: an Ingress may use the default certificate beside its own
operation: InterpretDependency
desiredObj:
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {name: shop, namespace: prod}
  spec: {tls: [{hosts: [a.example.com]}, {secretName: b}, {secretName: b}]}
output:
  dependencies: [{apiVersion: v1, kind: Secret, namespace: prod, name: b}]
---
name: an import needs its derived Service and endpoints
operation: InterpretDependency
desiredObj:
  apiVersion: multicluster.x-k8s.io/v1alpha1
  kind: ServiceImport
  metadata: {name: shop, namespace: prod}
output:
  dependencies:
    - {apiVersion: v1, kind: Service, namespace: prod, name: derived-shop}
    - apiVersion: discovery.k8s.io/v1
      kind: EndpointSlice
      namespace: prod
      labelSelector: {matchLabels: {kubernetes.io/service-name: derived-shop}}
