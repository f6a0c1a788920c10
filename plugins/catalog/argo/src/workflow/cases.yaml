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
---
name: Workflow depends on what its templates name, at any depth
description: Karmada's script answers otherwise.
operation: InterpretDependency
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: shop, namespace: prod}
  spec:
    artifactRepositoryRef: {key: main}
    arguments: {parameters: [{name: a, valueFrom: {configMapKeyRef: {name: params, key: a}}}]}
    synchronization: {semaphores: [{configMapKeyRef: {name: limits, key: shop}}]}
    templates:
      - name: main
        steps:
          - - {name: a, templateRef: {name: build, template: go}}
            - {name: b, templateRef: {name: scan, template: all, clusterScope: true}}
            - {name: c, inline: {script: {envFrom: [{secretRef: {name: inline}}]}}}
      - name: upload
        serviceAccountName: uploader
        volumes: [{name: cache, persistentVolumeClaim: {claimName: cache}}]
        container: {env: [{name: T, valueFrom: {secretKeyRef: {name: token, key: t}}}]}
        outputs: {artifacts: [{name: out, s3: {accessKeySecret: {name: bucket, key: id}}}]}
output:
  dependencies:
    - {apiVersion: v1, kind: ConfigMap, namespace: prod, name: limits}
    - {apiVersion: v1, kind: ConfigMap, namespace: prod, name: params}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: bucket}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: inline}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: token}
    - {apiVersion: v1, kind: ServiceAccount, namespace: prod, name: uploader}
    - {apiVersion: v1, kind: PersistentVolumeClaim, namespace: prod, name: cache}
    - {apiVersion: v1, kind: ConfigMap, namespace: prod, name: artifact-repositories}
    - {apiVersion: argoproj.io/v1alpha1, kind: WorkflowTemplate, namespace: prod, name: build}
    - {apiVersion: argoproj.io/v1alpha1, kind: ClusterWorkflowTemplate, name: scan}
---
name: Workflow does not depend on what it writes, computes or finds in another namespace
description: Karmada's script answers otherwise.
operation: InterpretDependency
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: shop, namespace: prod}
  spec:
    workflowTemplateRef: {name: base}
    podMetadata: {labels: {appSecret: 'yes', serviceAccountName: label}}
    synchronization: {semaphores: [{namespace: shared, configMapKeyRef: {name: limits, key: a}}]}
    templates:
      - name: main
        serviceAccountName: default
        memoize: {key: a, cache: {configMap: {name: cache}}}
        container: {envFrom: [{secretRef: {name: '{{inputs.parameters.secret}}'}}]}
output:
  dependencies:
    - {apiVersion: argoproj.io/v1alpha1, kind: WorkflowTemplate, namespace: prod, name: base}
---
name: Workflow runs at the priority of its pods
description: Karmada's script answers otherwise.
operation: InterpretReplica
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: shop, namespace: prod}
  spec: {podPriorityClassName: high}
output: {replica: 1, requires: {priorityClassName: high}}
