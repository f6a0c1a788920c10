{{- /*
Gives the host an account in a Karmada that has an API server of its own. Hooks have the
administrator's kubeconfig, a CronJob may only make tokens, and the host's pods may do neither.
*/}}

{{- /* Takes root, name, verbs, and annotations. */}}
{{- define "wasmada.access.account" }}
{{- $base := include "wasmada.name" .root }}
{{- $metadata := dict "name" .name "namespace" .root.Release.Namespace "annotations" .annotations "labels" (include "wasmada.labels" .root | fromYaml) | toYaml | nindent 2 }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- $metadata }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- $metadata }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ $base }}-access, {{ $base }}-renewal]
    verbs: {{ toJson .verbs }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- $metadata }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .name }}}
subjects:
  - {kind: ServiceAccount, name: {{ .name }}, namespace: {{ .root.Release.Namespace | quote }}}
{{- end }}

{{- /* A Job's spec. Takes root, account, step, secret and key. */}}
{{- define "wasmada.access.job" -}}
backoffLimit: 2
activeDeadlineSeconds: 240
template:
  metadata:
    labels: {{- merge (dict "app.kubernetes.io/component" "access") (include "wasmada.release" .root | fromYaml) .root.Values.podLabels | toYaml | nindent 6 }}
    {{- with .root.Values.podAnnotations }}
    annotations: {{- toYaml . | nindent 6 }}
    {{- end }}
  spec:
    serviceAccountName: {{ .account }}
    {{- include "wasmada.anyPod" .root | nindent 4 }}
    restartPolicy: Never
    containers:
      - name: {{ .step }}
        {{- include "wasmada.image" .root | nindent 8 }}
        args:
          - access
          - {{ .step }}
          - {{ printf "--kubeconfig=/etc/wasmada/%s/%s" .step .key | quote }}
          - {{ printf "--namespace=%s" .root.Release.Namespace | quote }}
          - --name={{ include "wasmada.name" .root }}
        {{- if eq .step "grant" }}
        env:
          - name: WASMADA_PERMISSIONS
            value: {{ include "wasmada.permissions" .root | quote }}
        {{- end }}
        resources:
          requests: {cpu: 10m, memory: 32Mi}
          limits: {memory: 128Mi}
        securityContext: {{- toYaml .root.Values.securityContext | nindent 10 }}
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
          - {name: kubeconfig, mountPath: /etc/wasmada/{{ .step }}, readOnly: true}
    volumes:
      - name: kubeconfig
        secret:
          secretName: {{ quote .secret }}
{{- end }}

{{- with $admin := .Values.karmada.adminKubeconfigSecret }}
{{- if .name }}
{{- $name := include "wasmada.name" $ }}
{{- $policy := "before-hook-creation,hook-succeeded" }}
{{- $events := dict "grant" "pre-install,pre-upgrade,pre-rollback" "revoke" "post-delete" }}
{{- $early := dict "helm.sh/hook" (printf "%s,%s" $events.grant $events.revoke) "helm.sh/hook-weight" "-1" "helm.sh/hook-delete-policy" $policy }}
{{- include "wasmada.access.account" (dict "root" $ "name" (print $name "-hooks") "verbs" (list "create" "patch" "delete") "annotations" $early) }}
{{- range $step, $when := $events }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}-{{ $step }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "wasmada.labels" $ | nindent 4 }}
  annotations:
    helm.sh/hook: {{ $when }}
    helm.sh/hook-delete-policy: {{ $policy }}
spec: {{- include "wasmada.access.job" (dict "root" $ "account" (print $name "-hooks") "step" $step "secret" $admin.name "key" ($admin.key | default "")) | nindent 2 }}
{{- end }}
{{- include "wasmada.access.account" (dict "root" $ "name" (print $name "-renew") "verbs" (list "patch") "annotations" dict) }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ $name | trunc 46 | trimSuffix "-" }}-renew
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "wasmada.labels" $ | nindent 4 }}
spec:
  schedule: "17 * * * *"
  concurrencyPolicy: Forbid
  successfulJobsHistoryLimit: 1
  jobTemplate:
    spec: {{- include "wasmada.access.job" (dict "root" $ "account" (print $name "-renew") "step" "renew" "secret" (print $name "-renewal") "key" "kubeconfig") | nindent 6 }}
{{- end }}
{{- end }}
