{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "wasmada.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "wasmada.labels" . | fromYaml) .Values.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "wasmada.release" . | nindent 6 }}
      app.kubernetes.io/component: metrics
  endpoints:
    - port: admin
      interval: {{ .Values.serviceMonitor.interval | quote }}
{{- end }}
{{- if .Values.alerts.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "wasmada.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "wasmada.labels" . | fromYaml) .Values.alerts.labels | toYaml | nindent 4 }}
spec:
  {{- .Files.Get "files/alerts.yaml" | replace `{job="wasmada"` (printf `{job="wasmada", namespace=%q` .Release.Namespace) | trim | nindent 2 }}
{{- end }}
{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "wasmada.name" . }}-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "wasmada.labels" . | fromYaml) .Values.dashboard.labels | toYaml | nindent 4 }}
data:
  wasmada.json: | {{- .Files.Get "files/dashboard.json" | trim | nindent 4 }}
{{- end }}
