object:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: shop
    namespace: default
    labels: {resourcetemplate.karmada.io/retain-replicas: "true"}
  spec:
    replicas: 4
    selector: {matchLabels: {app: shop}}
    template:
      metadata: {labels: {app: shop}}
      spec:
        serviceAccountName: shop
        priorityClassName: high
        imagePullSecrets: [{name: registry}]
        nodeSelector: {disk: ssd}
        tolerations: [{key: spot, operator: Exists, effect: NoExecute, tolerationSeconds: 30}]
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a, b]}]}]
        initContainers:
          - {name: migrate, image: shop:1, resources: {requests: {cpu: "2", memory: 64Mi}}}
        containers:
          - name: app
            image: shop:1
            resources: {requests: {cpu: 250m}, limits: {memory: 1Gi, example.io/gpu: "1"}}
            env: [{name: KEY, valueFrom: {secretKeyRef: {name: keys, key: api}}}]
          - {name: proxy, image: proxy:1, resources: {requests: {cpu: 100m, memory: 32Mi}}}
        volumes:
          - {name: settings, configMap: {name: settings}}
          - {name: data, persistentVolumeClaim: {claimName: data}}
          - {name: all, projected: {sources: [{secret: {name: tls}}, {configMap: {name: ca}}]}}
added: {spec: {replicas: 2}}
states:
  new: {}
  starting:
    observedGeneration: 7
    replicas: 2
    updatedReplicas: 2
    unavailableReplicas: 2
    conditions:
      - {type: Available, status: "False", reason: MinimumReplicasUnavailable, lastTransitionTime: "2026-03-01T10:00:00Z", lastUpdateTime: "2026-03-01T10:00:00Z"}
      - {type: Progressing, status: "True", reason: ReplicaSetUpdated, lastTransitionTime: "2026-03-01T10:00:00Z", lastUpdateTime: "2026-03-01T10:00:00Z"}
  ready:
    observedGeneration: 7
    replicas: 2
    updatedReplicas: 2
    readyReplicas: 2
    availableReplicas: 2
    conditions:
      - {type: Available, status: "True", reason: MinimumReplicasAvailable, lastTransitionTime: "2026-03-01T10:02:00Z", lastUpdateTime: "2026-03-01T10:02:00Z"}
      - {type: Progressing, status: "True", reason: NewReplicaSetAvailable, lastTransitionTime: "2026-03-01T10:02:00Z", lastUpdateTime: "2026-03-01T10:02:00Z"}
  behind:
    observedGeneration: 6
    replicas: 2
    updatedReplicas: 2
    readyReplicas: 2
    availableReplicas: 2
    conditions:
      - {type: Available, status: "True", reason: MinimumReplicasAvailable, lastTransitionTime: "2026-03-01T10:02:00Z", lastUpdateTime: "2026-03-01T10:02:00Z"}
      - {type: Progressing, status: "True", reason: NewReplicaSetAvailable, lastTransitionTime: "2026-03-01T10:02:00Z", lastUpdateTime: "2026-03-01T10:02:00Z"}
  surging: {observedGeneration: 7, replicas: 3, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2}
  stuck:
    observedGeneration: 7
    replicas: 3
    updatedReplicas: 1
    readyReplicas: 2
    availableReplicas: 2
    unavailableReplicas: 1
    conditions:
      - {type: Available, status: "True", reason: MinimumReplicasAvailable, lastTransitionTime: "2026-03-01T10:02:00Z", lastUpdateTime: "2026-03-01T10:02:00Z"}
      - {type: Progressing, status: "False", reason: ProgressDeadlineExceeded, lastTransitionTime: "2026-03-01T10:12:00Z", lastUpdateTime: "2026-03-01T10:12:00Z"}
      - {type: ReplicaFailure, status: "True", reason: FailedCreate, lastTransitionTime: "2026-03-01T10:03:00Z", lastUpdateTime: "2026-03-01T10:03:00Z"}
---
object:
  apiVersion: apps/v1
  kind: ReplicaSet
  metadata: {name: shop, namespace: default}
  spec:
    replicas: 2
    selector: {matchLabels: {app: shop}}
    template:
      metadata: {labels: {app: shop}}
      spec:
        serviceAccountName: shop
        resourceClaims: [{name: card, resourceClaimTemplateName: one-card}]
        initContainers:
          - {name: logs, image: logs:1, restartPolicy: Always, resources: {requests: {ephemeral-storage: 1Gi}}}
        containers:
          - name: app
            image: shop:1
            resources: {requests: {cpu: 250m, ephemeral-storage: 2Gi}, limits: {memory: 1Gi}}
            envFrom: [{configMapRef: {name: settings}}]
states:
  new: {replicas: 0}
  ready: {observedGeneration: 7, replicas: 2, fullyLabeledReplicas: 2, readyReplicas: 2, availableReplicas: 2}
  refused:
    observedGeneration: 7
    replicas: 1
    fullyLabeledReplicas: 1
    conditions:
      - {type: ReplicaFailure, status: "True", reason: FailedCreate, lastTransitionTime: "2026-03-01T10:01:00Z"}
---
object:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: shop, namespace: default}
  spec:
    replicas: 2
    selector: {matchLabels: {app: shop}}
    template:
      metadata: {labels: {app: shop}}
      spec:
        volumes:
          - {name: data, persistentVolumeClaim: {claimName: unused}}
          - {name: seed, persistentVolumeClaim: {claimName: data}}
          - {name: shared, persistentVolumeClaim: {claimName: shared}}
        serviceAccountName: shop
        containers:
          - name: app
            image: shop:1
            resources: {requests: {cpu: 250m}, limits: {memory: 1Gi}}
            envFrom: [{configMapRef: {name: settings}}]
    updateStrategy: {rollingUpdate: {partition: 1}}
    volumeClaimTemplates:
      - metadata: {name: data}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
states:
  new: {replicas: 0, availableReplicas: 0}
  ready:
    {observedGeneration: 7, replicas: 2, readyReplicas: 2, availableReplicas: 2, currentReplicas: 2,
     updatedReplicas: 2, currentRevision: shop-b, updateRevision: shop-b, collisionCount: 0}
  rolling:
    {observedGeneration: 7, replicas: 2, readyReplicas: 1, availableReplicas: 1, currentReplicas: 1,
     updatedReplicas: 1, currentRevision: shop-a, updateRevision: shop-b, collisionCount: 0}
  held:
    {observedGeneration: 7, replicas: 2, readyReplicas: 2, availableReplicas: 2, currentReplicas: 1,
     updatedReplicas: 1, currentRevision: shop-a, updateRevision: shop-b, collisionCount: 0}
---
object:
  apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: shop, namespace: default}
  spec:
    selector: {matchLabels: {app: shop}}
    template:
      metadata: {labels: {app: shop}}
      spec:
        serviceAccountName: shop
        containers:
          - name: app
            image: shop:1
            resources: {requests: {cpu: 250m}, limits: {memory: 1Gi}}
            envFrom: [{configMapRef: {name: settings}}]
states:
  new: {currentNumberScheduled: 0, desiredNumberScheduled: 0, numberMisscheduled: 0, numberReady: 0}
  ready:
    {observedGeneration: 7, currentNumberScheduled: 3, desiredNumberScheduled: 3, numberMisscheduled: 0,
     numberReady: 3, numberAvailable: 3, updatedNumberScheduled: 3}
  rolling:
    {observedGeneration: 7, currentNumberScheduled: 3, desiredNumberScheduled: 3, numberMisscheduled: 1,
     numberReady: 2, numberAvailable: 2, numberUnavailable: 1, updatedNumberScheduled: 1}
---
object:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: shop, namespace: default}
  spec:
    parallelism: 4
    completions: 4
    template:
      metadata: {labels: {app: shop}}
      spec:
        restartPolicy: Never
        serviceAccountName: shop
        containers:
          - name: app
            image: shop:1
            resources: {requests: {cpu: 250m}, limits: {memory: 1Gi}}
            envFrom: [{configMapRef: {name: settings}}]
added:
  spec:
    selector: {matchLabels: {batch.kubernetes.io/controller-uid: abc}}
    template: {metadata: {labels: {batch.kubernetes.io/controller-uid: abc}}}
states:
  new: {}
  suspended:
    ready: 0
    conditions:
      - {type: Suspended, status: "True", reason: JobSuspended, lastTransitionTime: "2026-03-01T10:00:00Z"}
  running: {startTime: "2026-03-01T10:05:00Z", active: 2, ready: 2, terminating: 0, uncountedTerminatedPods: {}}
  retrying: {startTime: "2026-03-01T10:01:00Z", active: 1, ready: 0, succeeded: 1, failed: 1}
  succeeding:
    startTime: "2026-03-01T10:05:00Z"
    succeeded: 2
    terminating: 1
    conditions:
      - {type: SuccessCriteriaMet, status: "True", reason: CompletionsReached, lastTransitionTime: "2026-03-01T10:08:00Z"}
  complete:
    startTime: "2026-03-01T10:05:00Z"
    completionTime: "2026-03-01T10:09:00Z"
    succeeded: 2
    ready: 0
    conditions:
      - {type: SuccessCriteriaMet, status: "True", reason: CompletionsReached, lastTransitionTime: "2026-03-01T10:08:00Z"}
      - {type: Complete, status: "True", reason: CompletionsReached, lastTransitionTime: "2026-03-01T10:09:00Z"}
  # By a Kubernetes that announces no outcome, and whose clock is behind.
  complete-unannounced:
    startTime: "2026-03-01T10:01:00Z"
    completionTime: "2026-03-01T10:02:00Z"
    succeeded: 2
    conditions:
      - {type: Complete, status: "True", reason: Completed, lastTransitionTime: "2026-03-01T10:02:00Z"}
  failing:
    startTime: "2026-03-01T10:01:00Z"
    failed: 3
    terminating: 1
    conditions:
      - {type: FailureTarget, status: "True", reason: BackoffLimitExceeded, lastTransitionTime: "2026-03-01T10:06:00Z"}
  failed:
    startTime: "2026-03-01T10:01:00Z"
    failed: 4
    conditions:
      - {type: FailureTarget, status: "True", reason: BackoffLimitExceeded, lastTransitionTime: "2026-03-01T10:06:00Z"}
      - {type: Failed, status: "True", reason: BackoffLimitExceeded, lastTransitionTime: "2026-03-01T10:07:00Z"}
  failed-unannounced:
    startTime: "2026-03-01T10:01:00Z"
    failed: 4
    terminating: 1
    conditions:
      - {type: Failed, status: "True", reason: DeadlineExceeded, lastTransitionTime: "2026-03-01T10:07:00Z"}
---
object:
  apiVersion: batch/v1
  kind: CronJob
  metadata: {name: shop, namespace: default}
  spec:
    schedule: "*/5 * * * *"
    jobTemplate:
      spec:
        template:
          metadata: {labels: {app: shop}}
          spec:
            restartPolicy: Never
            serviceAccountName: shop
            containers:
              - name: app
                image: shop:1
                resources: {requests: {cpu: 250m}, limits: {memory: 1Gi}}
                envFrom: [{configMapRef: {name: settings}}]
states:
  new: {}
  idle: {lastScheduleTime: "2026-03-01T10:05:00Z", lastSuccessfulTime: "2026-03-01T10:06:00Z"}
  running:
    active: [{apiVersion: batch/v1, kind: Job, namespace: default, name: shop-2}]
    lastScheduleTime: "2026-03-01T10:10:00Z"
    lastSuccessfulTime: "2026-03-01T10:01:00Z"
---
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: shop, namespace: default}
  spec:
    restartPolicy: Never
    initContainers: [{name: prepare, image: shop:1}]
    containers:
      - name: app
        image: shop:1
        resources: {requests: {cpu: 250m}}
        envFrom: [{secretRef: {name: keys}}]
added:
  spec:
    nodeName: node-1
    serviceAccountName: default
    volumes: [{name: token, secret: {secretName: token}}]
    containers: [{name: app, image: shop:1, volumeMounts: [{name: token, mountPath: /token}]}]
states:
  unscheduled:
    phase: Pending
    conditions:
      - {type: PodScheduled, status: "False", reason: Unschedulable, lastProbeTime: null, lastTransitionTime: "2026-03-01T10:00:00Z"}
  preparing:
    phase: Pending
    startTime: "2026-03-01T10:01:00Z"
    initContainerStatuses:
      - {name: prepare, image: "shop:1", imageID: abc, ready: false, restartCount: 0,
         state: {running: {startedAt: "2026-03-01T10:03:00Z"}}}
    containerStatuses:
      - {name: app, image: "shop:1", imageID: abc, ready: false, restartCount: 0,
         state: {waiting: {reason: PodInitializing}}}
  ready:
    phase: Running
    qosClass: Burstable
    startTime: "2026-03-01T10:00:00Z"
    podIP: 10.0.0.4
    podIPs: [{ip: 10.0.0.4}]
    conditions:
      - {type: PodScheduled, status: "True", reason: Scheduled, lastProbeTime: null, lastTransitionTime: "2026-03-01T10:00:00Z"}
      - {type: Ready, status: "True", reason: Started, lastProbeTime: null, lastTransitionTime: "2026-03-01T10:03:00Z"}
    initContainerStatuses:
      - {name: prepare, image: "shop:1", imageID: abc, ready: true, restartCount: 0,
         state: {terminated: {exitCode: 0, startedAt: "2026-03-01T10:01:00Z", finishedAt: "2026-03-01T10:02:00Z"}}}
    containerStatuses:
      - {name: app, image: "shop:1", imageID: abc, ready: true, restartCount: 0,
         state: {running: {startedAt: "2026-03-01T10:03:00Z"}}}
  succeeded:
    phase: Succeeded
    conditions:
      - {type: Ready, status: "False", reason: PodCompleted, lastProbeTime: null, lastTransitionTime: "2026-03-01T10:04:00Z"}
    containerStatuses:
      - {name: app, image: "shop:1", imageID: abc, ready: false, restartCount: 0,
         state: {terminated: {exitCode: 0, startedAt: "2026-03-01T10:01:00Z", finishedAt: "2026-03-01T10:02:00Z"}}}
  evicted:
    phase: Failed
    reason: Evicted
    message: The node is low on memory.
    containerStatuses:
      - {name: app, image: "shop:1", imageID: abc, ready: false, restartCount: 0,
         state: {terminated: {exitCode: 137, startedAt: "2026-03-01T10:01:00Z", finishedAt: "2026-03-01T10:02:00Z"}}}
  lost: {phase: Unknown}
---
object:
  apiVersion: v1
  kind: Service
  metadata: {name: shop, namespace: default}
  spec: {type: LoadBalancer, selector: {app: shop}, ports: [{port: 80}]}
added: {spec: {clusterIP: 10.96.0.7, healthCheckNodePort: 31000}}
states:
  new: {loadBalancer: {}}
  named: {loadBalancer: {ingress: [{hostname: b.example.com}, {hostname: a.example.com}]}}
  numbered:
    loadBalancer:
      ingress:
        - {ip: 192.0.2.9, ipMode: VIP, ports: [{port: 443, protocol: TCP}, {port: 80, protocol: UDP}]}
        - {ip: 192.0.2.10, ipMode: Proxy}
  faulty:
    loadBalancer:
      ingress:
        - ip: 192.0.2.9
          ipMode: VIP
          ports: [{port: 80, protocol: TCP}, {port: 443, protocol: TCP, error: example.io/Taken}]
    conditions:
      - {type: LoadBalancerPortsError, status: "True", reason: Taken, lastTransitionTime: "2026-03-01T10:01:00Z", message: taken}
---
object:
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {name: shop, namespace: default}
  spec:
    defaultBackend: {service: {name: shop, port: {number: 80}}}
    tls: [{hosts: [a.example.com], secretName: a}, {hosts: [b.example.com], secretName: b}]
states:
  new: {loadBalancer: {}}
  named: {loadBalancer: {ingress: [{hostname: lb.example.com, ports: [{port: 443, protocol: TCP}]}]}}
  numbered: {loadBalancer: {ingress: [{ip: 192.0.2.9}, {ip: 192.0.2.1, hostname: lb.example.com}]}}
---
object:
  apiVersion: v1
  kind: PersistentVolume
  metadata: {name: shop}
  spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}
added: {spec: {claimRef: {namespace: default, name: data, uid: abc}}}
states:
  pending: {phase: Pending}
  available: {phase: Available, lastPhaseTransitionTime: "2026-03-01T10:00:00Z"}
  bound: {phase: Bound, lastPhaseTransitionTime: "2026-03-01T10:01:00Z"}
  released: {phase: Released}
  failed: {phase: Failed, reason: VolumeFailedRecycle, message: no recycler}
---
object:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: shop, namespace: default}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
added: {spec: {volumeName: pvc-abc}}
states:
  pending: {phase: Pending}
  bound: {phase: Bound, accessModes: [ReadWriteOnce, ReadOnlyMany], capacity: {storage: 2Gi}}
  resizing:
    phase: Bound
    accessModes: [ReadWriteOnce]
    capacity: {storage: 1Gi}
    allocatedResources: {storage: 2Gi}
    allocatedResourceStatuses: {storage: NodeResizePending}
    conditions:
      - {type: FileSystemResizePending, status: "True", reason: Waiting, lastProbeTime: null, lastTransitionTime: "2026-03-01T10:01:00Z"}
  lost: {phase: Lost}
---
object:
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: shop, namespace: default}
  spec:
    minAvailable: 2
    selector: {matchLabels: {app: shop}}
states:
  new: {currentHealthy: 0, desiredHealthy: 0, disruptionsAllowed: 0, expectedPods: 0}
  spare:
    observedGeneration: 7
    currentHealthy: 3
    desiredHealthy: 2
    disruptionsAllowed: 1
    expectedPods: 3
    conditions:
      - {type: DisruptionAllowed, status: "True", reason: SufficientPods, lastTransitionTime: "2026-03-01T10:01:00Z", message: "", observedGeneration: 7}
  short:
    observedGeneration: 7
    currentHealthy: 1
    desiredHealthy: 2
    disruptionsAllowed: 0
    expectedPods: 3
    disruptedPods: {shop-1: "2026-03-01T10:02:00Z"}
    conditions:
      - {type: DisruptionAllowed, status: "False", reason: InsufficientPods, lastTransitionTime: "2026-03-01T10:02:00Z", message: "", observedGeneration: 7}
---
object:
  apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {name: shop, namespace: default}
  spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}}
states:
  new: {desiredReplicas: 0, currentMetrics: null}
  steady:
    currentReplicas: 2
    desiredReplicas: 2
    lastScaleTime: "2026-03-01T10:01:00Z"
    currentMetrics: [{type: Resource, resource: {name: cpu, current: {averageUtilization: 40}}}]
    conditions:
      - {type: AbleToScale, status: "True", reason: ReadyForNewScale, lastTransitionTime: "2026-03-01T10:01:00Z"}
      - {type: ScalingLimited, status: "False", reason: DesiredWithinRange, lastTransitionTime: "2026-03-01T10:01:00Z"}
  limited:
    currentReplicas: 4
    desiredReplicas: 5
    lastScaleTime: "2026-03-01T10:04:00Z"
    conditions:
      - {type: AbleToScale, status: "True", reason: SucceededRescale, lastTransitionTime: "2026-03-01T10:04:00Z"}
      - {type: ScalingLimited, status: "True", reason: TooManyReplicas, lastTransitionTime: "2026-03-01T10:04:00Z"}
---
object:
  apiVersion: v1
  kind: Secret
  metadata: {name: shop, namespace: default}
  type: kubernetes.io/service-account-token
added: {data: {token: YWJj}}
---
object:
  apiVersion: v1
  kind: ServiceAccount
  metadata: {name: shop, namespace: default}
  secrets: [{name: own}]
added: {secrets: [{name: shop-token}, {name: own}], imagePullSecrets: [{name: registry}]}
---
object:
  apiVersion: multicluster.x-k8s.io/v1alpha1
  kind: ServiceImport
  metadata: {name: shop, namespace: default}
  spec: {type: ClusterSetIP, ports: [{port: 80}]}
