name: the image is updated, and the proxy keeps its place and its volume
operation: Retain
desiredObj:
  apiVersion: apps/v1
  kind: Deployment
  metadata: &shop {name: shop, namespace: prod, labels: {sidecars: member}}
  spec: {template: {spec: {containers: [{name: app, image: "app:2"}]}}}
observedObj:
  apiVersion: apps/v1
  kind: Deployment
  metadata: *shop
  spec:
    template:
      spec:
        containers: [{name: proxy, image: "proxy:1"}, {name: app, image: "app:1"}]
        volumes: [{name: certs, secret: {secretName: proxy}}]
output:
  retained:
    apiVersion: apps/v1
    kind: Deployment
    metadata: *shop
    spec:
      template:
        spec:
          containers: [{name: proxy, image: "proxy:1"}, {name: app, image: "app:2"}]
          volumes: [{name: certs, secret: {secretName: proxy}}]
---
name: without the label the template decides
operation: Retain
desiredObj: &template
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: shop, namespace: prod}
  spec: {template: {spec: {containers: [{name: app, image: "app:2"}]}}}
observedObj:
  <<: *template
  spec: {template: {spec: {containers: [{name: app, image: "app:1"}, {name: proxy, image: "proxy:1"}]}}}
output: {retained: *template}
