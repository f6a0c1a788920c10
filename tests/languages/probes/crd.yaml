# A workload whose names and descriptions would break careless generated code.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: fleets.example.io}
spec:
  group: example.io
  scope: Namespaced
  names: {kind: Fleet, plural: fleets}
  versions:
    - name: v1
      served: true
      storage: false
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
    - name: v2
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                replicas: {type: integer, default: 1, description: "Ends */ a comment\nbroken(\"\"\" `{{ x }}` \\"}
                type: {type: string, description: "go:embed x\u2028broken("}
                self: {type: boolean, description: "Größe 副本 🚀 \ufeff\u202e\x85broken( \\N \\u12"}
                class: {type: number}
                3d: {type: array, items: {type: array, items: {type: string}}}
                max-size: {x-kubernetes-int-or-string: true}
                maxSize: {type: object, additionalProperties: {type: object, properties: {a: {type: string}}}}
                "quo\"te`": {type: string}
                empty: {type: object, properties: {}}
                template:
                  type: object
                  properties:
                    spec:
                      type: object
                      properties:
                        containers:
                          type: array
                          items:
                            type: object
                            properties:
                              name: {type: string}
                              image: {type: string}
                              resources: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        volumes: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
            status:
              type: object
              properties:
                replicas: {type: integer}
                readyReplicas: {type: integer}
                observedGeneration: {type: integer}
                phase: {type: string}
                conditions:
                  type: array
                  items:
                    type: object
                    properties:
                      type: {type: string}
                      status: {type: string}
                      reason: {type: string}
                      message: {type: string}
