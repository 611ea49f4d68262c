apiVersion: v1
kind: Service
metadata:
  name: {{ .Values.serviceName | default .Release.Name | quote }}
  {{- include "quire.place" . | nindent 2 }}
spec:
  {{- if eq .Values.command "serve" }}
  # A task lives in the replica that took it.
  sessionAffinity: ClientIP
  {{- else }}
  # A replica that is not ready has the most to tell.
  publishNotReadyAddresses: true
  {{- end }}
  selector: {{- include "quire.labels" . | nindent 4 }}
  ports:
    - {name: {{ include "quire.portName" . }}, port: {{ include "quire.port" . }}, targetPort: {{ include "quire.portName" . }}}
