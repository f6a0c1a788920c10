apiVersion: v1
kind: Service
metadata:
  name: {{ include "wasmada.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "wasmada.labels" . | nindent 4 }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "wasmada.hosts" . | nindent 4 }}
  ports:
    - name: webhook
      port: {{ .Values.service.port }}
      targetPort: webhook
      {{- with .Values.service.nodePort }}
      nodePort: {{ . }}
      {{- end }}
---
# Apart, so that exposing the webhook does not expose the metrics.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "wasmada.name" . }}-metrics
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "wasmada.labels" . | nindent 4 }}
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "wasmada.hosts" . | nindent 4 }}
  ports:
    - name: admin
      port: 9464
      targetPort: admin
