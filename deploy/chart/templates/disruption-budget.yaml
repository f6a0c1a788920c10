{{- if .Values.podDisruptionBudget.enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "wasmada.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "wasmada.labels" . | nindent 4 }}
spec:
  maxUnavailable: {{ .Values.podDisruptionBudget.maxUnavailable }}
  selector:
    matchLabels: {{- include "wasmada.hosts" . | nindent 6 }}
{{- end }}
