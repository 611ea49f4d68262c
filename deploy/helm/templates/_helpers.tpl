{{- define "quire.labels" -}}
app.kubernetes.io/name: quire
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "quire.namespace" }}{{ .Values.namespace | default .Release.Namespace }}{{ end }}

{{- define "quire.metadata" -}}
name: {{ .Release.Name | quote }}
{{ include "quire.place" . }}
{{- end }}

{{- define "quire.place" -}}
namespace: {{ include "quire.namespace" . | quote }}
labels: {{- include "quire.labels" . | nindent 2 }}
{{- end }}

{{- define "quire.portName" }}{{ eq .Values.command "serve" | ternary "http" "metrics" }}{{ end }}

{{- define "quire.port" }}{{ eq .Values.command "serve" | ternary 5001 8000 }}{{ end }}
