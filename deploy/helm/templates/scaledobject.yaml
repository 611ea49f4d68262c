{{- if .Values.autoscaling.enabled }}
{{- $scaling := .Values.autoscaling }}
{{- $domain := printf "%s.svc" (include "quire.namespace" .) }}
{{- $inputs := list }}
{{- if .Values.store }}
{{- $inputs = list (dict "space" "public/default" "name" "quire-documents" "subscription" "document-decoder--input") }}
{{- else }}
{{- range $scaling.flows }}
{{- $name := printf "document-load:%s:%s" .workspace .flow }}
{{- $subscription := printf "document-decoder--%s--%s--input" .workspace .flow }}
{{- $inputs = append $inputs (dict "space" "tg/flow" "name" $name "subscription" $subscription) }}
{{- end }}
{{- end }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {{- include "quire.metadata" . | nindent 2 }}
spec:
  scaleTargetRef: {name: {{ .Release.Name | quote }}}
  minReplicaCount: {{ $scaling.minReplicas }}
  maxReplicaCount: {{ $scaling.maxReplicas }}
  triggers:
    {{- range $inputs }}
    - type: {{ $.Values.backend }}
      metadata:
        {{- if eq $.Values.backend "pulsar" }}
        adminURL: {{ $scaling.pulsarAdminUrl | default (printf "http://pulsar.%s:8080" $domain) | quote }}
        isPartitionedTopic: {{ $scaling.partitioned | quote }}
        topic: {{ printf "persistent://%s/%s" .space .name | quote }}
        subscription: {{ .subscription | quote }}
        msgBacklogThreshold: {{ $scaling.backlog | quote }}
        {{- if $scaling.authentication }}
        authModes: bearer
        {{- end }}
        {{- else if eq $.Values.backend "kafka" }}
        bootstrapServers: {{ $scaling.kafkaBootstrapServers | default (printf "kafka.%s:9092" $domain) | quote }}
        topic: {{ printf "tg.flow.%s" .name | replace ":" "." | quote }}
        consumerGroup: {{ .subscription | quote }}
        lagThreshold: {{ $scaling.backlog | quote }}
        offsetResetPolicy: earliest
        {{- else }}
        queueName: {{ printf "tg.flow.%s.%s" .name .subscription | quote }}
        mode: QueueLength
        value: {{ $scaling.backlog | quote }}
        {{- end }}
      {{- with $scaling.authentication }}
      authenticationRef: {name: {{ quote . }}}
      {{- end }}
    {{- end }}
{{- end }}
