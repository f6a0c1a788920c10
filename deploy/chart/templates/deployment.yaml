apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "wasmada.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "wasmada.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  selector:
    matchLabels: {{- include "wasmada.hosts" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "wasmada.hosts" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "wasmada.pod" . | nindent 6 }}
      # The shutdown delay, and then the 30 s that a call may take.
      terminationGracePeriodSeconds: 40
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "wasmada.hosts" . | nindent 14 }}
        {{- end }}
      containers:
        - name: wasmada
          {{- include "wasmada.image" . | nindent 10 }}
          args:
            {{- include "wasmada.commonArgs" . | nindent 12 }}
            {{- if (.Values.sidecars).enabled }}
            {{- if or .Values.webhook.url .Values.webhook.tlsSecret (.Values.admission).enabled }}
            {{- fail "sidecars.enabled registers a loopback URL under the host's own certificate, so it excludes webhook.url, webhook.tlsSecret and admission.enabled" }}
            {{- end }}
            - --url=https://127.0.0.1:8443/interpret
            {{- else if .Values.webhook.url }}
            - {{ printf "--url=%s" .Values.webhook.url | quote }}
            {{- else }}
            - --service={{ .Release.Namespace }}/{{ include "wasmada.name" . }}:{{ .Values.service.port }}
            {{- end }}
            - {{ printf "--copy-namespace=%s" (include "wasmada.copyNamespace" .) | quote }}
            - --listen=0.0.0.0:8443
            - --admin-listen=0.0.0.0:9464
            - --shutdown-delay=5s
            - --guest-memory={{ .Values.guestMemory }}
            - --cache-dir=/var/cache/wasmada
            - --cache-size={{ .Values.cache.size }}
            {{- if (.Values.admission).enabled }}
            - --admission
            {{- end }}
            {{- if .Values.webhook.tlsSecret }}
            - --tls-cert=/etc/wasmada/tls/tls.crt
            - --tls-key=/etc/wasmada/tls/tls.key
            - --ca-bundle=/etc/wasmada/tls/ca.crt
            {{- end }}
            {{- if .Values.modules.caConfigMap.name }}
            - {{ printf "--module-ca=/etc/wasmada/module-ca/%s" .Values.modules.caConfigMap.key | quote }}
            {{- end }}
            {{- if (.Values.modules.requireSignature).name }}
            - {{ printf "--require-signature=/etc/wasmada/signing-keys/%s" (.Values.modules.requireSignature.key | default "cosign.pub") | quote }}
            {{- end }}
            {{- range .Values.modules.plainHTTPRegistries }}
            - {{ printf "--plain-http-registry=%s" . | quote }}
            {{- end }}
            {{- range .Values.modules.catalog }}
            - {{ printf "--plugins=/usr/share/wasmada/catalog/%s.wasm" . | quote }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env: {{- include "wasmada.env" . | nindent 12 }}
          ports:
            - name: webhook
              containerPort: 8443
            - name: admin
              containerPort: 9464
          readinessProbe:
            httpGet:
              path: /readyz
              port: admin
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet:
              path: /healthz
              port: admin
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext: {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            - name: cache
              mountPath: /var/cache/wasmada
            {{- if .Values.webhook.tlsSecret }}
            - name: tls
              mountPath: /etc/wasmada/tls
              readOnly: true
            {{- end }}
            {{- if .Values.modules.caConfigMap.name }}
            - name: module-ca
              mountPath: /etc/wasmada/module-ca
              readOnly: true
            {{- end }}
            {{- if (.Values.modules.requireSignature).name }}
            - name: signing-keys
              mountPath: /etc/wasmada/signing-keys
              readOnly: true
            {{- end }}
            {{- with include "wasmada.commonMounts" . | trim }}{{ nindent 12 . }}{{ end }}
      volumes:
        - name: cache
          {{- .Values.cache.volume | default (dict "emptyDir" dict) | toYaml | nindent 10 }}
        {{- with .Values.webhook.tlsSecret }}
        - name: tls
          secret:
            secretName: {{ quote . }}
        {{- end }}
        {{- with .Values.modules.caConfigMap.name }}
        - name: module-ca
          configMap:
            name: {{ quote . }}
        {{- end }}
        {{- with (.Values.modules.requireSignature).name }}
        - name: signing-keys
          configMap:
            name: {{ quote . }}
        {{- end }}
        {{- with include "wasmada.commonVolumes" . | trim }}{{ nindent 8 . }}{{ end }}
