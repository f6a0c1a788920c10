{{- /*
All that the host may do in Karmada's API server. Where that is not this cluster's, a hook
applies it there, or a user who renders this file alone. The host writes by server-side apply and watches by name,
so resourceNames narrows create, list and watch too.
*/}}

{{- define "wasmada.rules.cluster" }}
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [get, list, watch]
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: [interpreterplugins.wasmada.io]
  verbs: [create, patch]
- apiGroups: [wasmada.io]
  resources: [interpreterplugins]
  verbs: [list, watch]
- apiGroups: [wasmada.io]
  resources: [interpreterplugins/status]
  verbs: [patch]
- apiGroups: [config.karmada.io]
  resources: [resourceinterpreterwebhookconfigurations, resourceinterpretercustomizations]
  verbs: [list, watch]
- apiGroups: [config.karmada.io]
  resources: [resourceinterpreterwebhookconfigurations]
  resourceNames: [wasmada]
  verbs: [create, patch, delete]
- apiGroups: [cluster.karmada.io]
  resources: [clusters]
  verbs: [list, watch]
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations]
  resourceNames: [wasmada]
  {{- /* When it is turned off, the host removes what is left. */}}
  verbs: [get, delete{{ if (.Values.admission).enabled }}, create, patch{{ end }}]
{{- if (.Values.rbac.reinterpret).enabled }}
- apiGroups: [work.karmada.io]
  resources: [works, resourcebindings, clusterresourcebindings]
  verbs: [get, list, patch]
{{- range .Values.rbac.reinterpret.templates }}
- apiGroups: {{ toJson .apiGroups }}
  resources: {{ toJson .resources }}
  verbs: [patch]
{{- end }}
{{- end }}
{{- if (.Values.dependencyGrants).enabled }}
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: [dependencygrants.wasmada.io]
  verbs: [create, patch]
- apiGroups: [wasmada.io]
  resources: [dependencygrants]
  verbs: [list, watch]
- apiGroups: [wasmada.io]
  resources: [dependencygrants/status]
  verbs: [patch]
- apiGroups: [""]
  resources: [namespaces]
  verbs: [list, watch]
- apiGroups: [work.karmada.io]
  resources: [resourcebindings]
  verbs: [get, list, watch, create, patch, delete]
{{- range .Values.dependencyGrants.owners | default nil | required "dependencyGrants.owners must list the kinds that may depend on another namespace" }}
- apiGroups: {{ toJson .apiGroups }}
  resources: {{ toJson .resources }}
  verbs: [get]
{{- end }}
{{- range .Values.dependencyGrants.dependencies }}
- apiGroups: {{ toJson .apiGroups }}
  resources: {{ toJson .resources }}
  verbs: [list, watch]
{{- end }}
{{- end }}
{{- end }}

{{- define "wasmada.rules.own" }}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [wasmada]
  verbs: [get, update]
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, watch, create, patch, delete]
{{- if not .Values.webhook.tlsSecret }}
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [wasmada-webhook-tls]
  verbs: [get, list, watch, create, patch]
{{- end }}
{{- with .Values.rbac.pullSecrets }}
- apiGroups: [""]
  resources: [secrets]
  resourceNames: {{ toJson . }}
  verbs: [get, list, watch]
{{- end }}
{{- end }}

{{- define "wasmada.rules.events" }}
# Kubernetes keeps the Events of a cluster-scoped object in this namespace.
- apiGroups: [""]
  resources: [events]
  verbs: [create]
{{- end }}

{{- define "wasmada.rules.modules" }}
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, watch]
{{- end }}

{{- define "wasmada.rules.sidecar" }}
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [get, list, watch]
- apiGroups: [wasmada.io]
  resources: [interpreterplugins{{ if (.Values.dependencyGrants).enabled }}, dependencygrants{{ end }}]
  verbs: [list, watch]
- apiGroups: [config.karmada.io]
  resources: [resourceinterpreterwebhookconfigurations]
  verbs: [list, watch]
{{- if (.Values.dependencyGrants).enabled }}
- apiGroups: [""]
  resources: [namespaces]
  verbs: [list, watch]
{{- end }}
{{- end }}

{{- define "wasmada.rules.sidecarOwn" }}
{{- include "wasmada.rules.modules" . }}
- apiGroups: [""]
  resources: [secrets]
  resourceNames: {{ prepend .Values.rbac.pullSecrets "wasmada-webhook-tls" | toJson }}
  verbs: [get, list, watch]
{{- end }}

{{- define "wasmada.permissions" }}
{{- $name := include "wasmada.name" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "wasmada.labels" . | nindent 4 }}
{{- include "wasmada.grant" (dict "root" . "name" $name "rules" (include "wasmada.rules.cluster" .)) }}
{{- include "wasmada.grant" (dict "root" . "name" $name "namespace" .Values.karmada.namespace "rules" (include "wasmada.rules.own" .)) }}
{{- include "wasmada.grant" (dict "root" . "name" (print $name "-events") "namespace" "default" "rules" (include "wasmada.rules.events" .)) }}
{{- range uniq .Values.rbac.configMapNamespaces }}
{{- include "wasmada.grant" (dict "root" $ "name" (print $name "-modules") "namespace" (ternary "" . (eq . "*")) "rules" (include "wasmada.rules.modules" $)) }}
{{- end }}
{{- with $subjects := (.Values.sidecars).subjects }}
{{- include "wasmada.grant" (dict "root" $ "name" (print $name "-sidecar") "subjects" . "rules" (include "wasmada.rules.sidecar" $)) }}
{{- include "wasmada.grant" (dict "root" $ "name" (print $name "-sidecar") "subjects" . "namespace" $.Values.karmada.namespace "rules" (include "wasmada.rules.sidecarOwn" $)) }}
{{- range uniq $.Values.rbac.configMapNamespaces }}
{{- include "wasmada.grant" (dict "root" $ "name" (print $name "-sidecar-modules") "subjects" $subjects "namespace" (ternary "" . (eq . "*")) "rules" (include "wasmada.rules.modules" $)) }}
{{- end }}
{{- end }}
{{- end }}

{{- if not (include "wasmada.kubeconfigSecret" .) }}
{{- include "wasmada.permissions" . }}
{{- end }}
