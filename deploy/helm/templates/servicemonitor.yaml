{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "quire.metadata" . | nindent 2 }}
  {{- with .Values.serviceMonitor.labels }}
  {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  selector:
    matchLabels: {{- include "quire.labels" . | nindent 6 }}
  endpoints:
    - {port: {{ include "quire.portName" . }}, path: /metrics}
{{- end }}
