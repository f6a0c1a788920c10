# A webhook configuration that outlives the host blocks every update of its kinds.
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "wasmada.name" . }}-unregister
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "wasmada.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  activeDeadlineSeconds: 240
  template:
    metadata:
      labels: {{- merge (dict "app.kubernetes.io/component" "unregister") (include "wasmada.release" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "wasmada.pod" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: unregister
          {{- include "wasmada.image" . | nindent 10 }}
          args:
            {{- include "wasmada.commonArgs" . | nindent 12 }}
            - --unregister
          env: {{- include "wasmada.env" . | nindent 12 }}
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 128Mi}
          securityContext: {{- toYaml .Values.securityContext | nindent 12 }}
          {{- with include "wasmada.commonMounts" . | trim }}
          volumeMounts: {{- nindent 12 . }}
          {{- end }}
      {{- with include "wasmada.commonVolumes" . | trim }}
      volumes: {{- nindent 8 . }}
      {{- end }}
