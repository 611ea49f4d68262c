{{- $serves := eq .Values.command "serve" }}
{{- if and $serves .Values.autoscaling.enabled }}
{{- fail "autoscaling follows a broker's backlog, and serve has no broker" }}
{{- end }}
{{- $caSecret := get (get .Values .Values.backend) "caSecret" }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "quire.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- include "quire.labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "quire.labels" . | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add .Values.graceSeconds 5 }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: quire
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          command: [quire, {{ .Values.command }}]
          args:
            - {{ print "--chunking-mode=" .Values.chunkingMode | quote }}
            - {{ print "--chunk-max-tokens=" (int .Values.chunkMaxTokens) | quote }}
            - {{ print "--languages=" .Values.languages | quote }}
            - {{ print "--ocr=" .Values.ocr | quote }}
            - {{ print "--table-model=" .Values.tableModel | quote }}
            - {{ print "--log-format=" .Values.logFormat | quote }}
            - {{ print "--grace-seconds=" (int .Values.graceSeconds) | quote }}
            {{- if $serves }}
            - --host=0.0.0.0
            {{- else }}
            - {{ print "--pubsub-backend=" .Values.backend | quote }}
            {{- if eq .Values.backend "pulsar" }}
            - {{ print "--pulsar-host=" .Values.pulsar.url | quote }}
            {{- else if eq .Values.backend "kafka" }}
            - {{ print "--kafka-bootstrap-servers=" .Values.kafka.bootstrapServers | quote }}
            - {{ print "--kafka-security-protocol=" .Values.kafka.securityProtocol | quote }}
            {{- else }}
            - {{ print "--rabbitmq-host=" .Values.rabbitmq.host | quote }}
            - {{ print "--rabbitmq-port=" (int .Values.rabbitmq.port) | quote }}
            {{- end }}
            - {{ empty .Values.lokiUrl | ternary "--no-loki-enabled" (print "--loki-url=" .Values.lokiUrl) | quote }}
            {{- if $caSecret }}
            - --{{ .Values.backend }}-ca-file=/etc/quire/ca/ca.crt
            {{- end }}
            {{- with .Values.store }}
            - {{ print "--store=" . | quote }}
            {{- end }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- with .Values.env }}
          env:
            {{- range $name, $value := . }}
            - {name: {{ quote $name }}, value: {{ quote $value }}}
            {{- end }}
          {{- end }}
          {{- with .Values.envSecrets }}
          envFrom:
            {{- range . }}
            - secretRef: {name: {{ quote . }}}
            {{- end }}
          {{- end }}
          ports:
            - {name: {{ include "quire.portName" . }}, containerPort: {{ include "quire.port" . }}}
          livenessProbe:
            httpGet: {path: /healthz, port: {{ include "quire.portName" . }}}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: {{ include "quire.portName" . }}}
            timeoutSeconds: 5
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            {{- if $caSecret }}
            - {name: ca, mountPath: /etc/quire/ca, readOnly: true}
            {{- end }}
            - {name: state, mountPath: /var/lib/quire}
      volumes:
        {{- if $caSecret }}
        - name: ca
          secret: {secretName: {{ quote $caSecret }}}
        {{- end }}
        # It outlives a crash of the container, and tells which documents were in hand.
        - name: state
          emptyDir: {}
