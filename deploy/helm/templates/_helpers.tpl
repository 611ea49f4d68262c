{{- define "quire.labels" -}}
app.kubernetes.io/name: quire
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "quire.metadata" -}}
name: {{ .Release.Name | quote }}
labels: {{- include "quire.labels" . | nindent 2 }}
{{- end }}
