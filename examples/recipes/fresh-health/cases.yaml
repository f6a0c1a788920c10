name: Ready for this generation is healthy
operation: InterpretHealth
observedObj:
  apiVersion: example.io/v1
  kind: Database
  metadata: {name: shop, namespace: prod, generation: 2}
  status: {conditions: [{type: Ready, status: "True", observedGeneration: 2}]}
output: {healthy: true}
---
name: Ready for the last generation is not
operation: InterpretHealth
observedObj:
  apiVersion: example.io/v1
  kind: Database
  metadata: {name: shop, namespace: prod, generation: 2}
  status: {conditions: [{type: Ready, status: "True", observedGeneration: 1}]}
output: {healthy: false}
---
name: nor is Ready in a status of the last generation
operation: InterpretHealth
observedObj:
  apiVersion: example.io/v1
  kind: Database
  metadata: {name: shop, namespace: prod, generation: 2}
  status: {observedGeneration: 1, conditions: [{type: Ready, status: "True"}]}
output: {healthy: false}
---
name: a controller that records no generation is believed
operation: InterpretHealth
observedObj:
  apiVersion: example.io/v1
  kind: Database
  metadata: {name: shop, namespace: prod, generation: 2}
  status: {conditions: [{type: Ready, status: "True"}]}
output: {healthy: true}
---
name: a new object is not healthy yet
operation: InterpretHealth
observedObj:
  apiVersion: example.io/v1
  kind: Database
  metadata: {name: shop, namespace: prod, generation: 2}
output: {healthy: false}
