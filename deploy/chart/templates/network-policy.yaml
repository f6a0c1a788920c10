{{- with .Values.networkPolicy }}
{{- if .enabled }}
{{- if and $.Values.webhook.url (not .urlFrom) }}
{{- fail "the NetworkPolicy would turn away calls to webhook.url: list where they come from in networkPolicy.urlFrom, or set networkPolicy.enabled=false" }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "wasmada.name" $ }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "wasmada.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "wasmada.release" $ | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- /* A rule with an empty `from` would admit everyone, so it is left out. */}}
  ingress:
    {{- with concat .webhookFrom .urlFrom }}
    - ports: [{port: 8443, protocol: TCP}]
      from: {{- toYaml . | nindent 8 }}
    {{- end }}
    {{- with .metricsFrom }}
    - ports: [{port: 9464, protocol: TCP}]
      from: {{- toYaml . | nindent 8 }}
    {{- end }}
  egress: {{- toYaml .egress | nindent 4 }}
{{- end }}
{{- end }}
