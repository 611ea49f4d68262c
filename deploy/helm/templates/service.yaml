apiVersion: v1
kind: Service
metadata: {{- include "quire.metadata" . | nindent 2 }}
spec:
  # A replica that is not ready has the most to tell.
  publishNotReadyAddresses: true
  selector: {{- include "quire.labels" . | nindent 4 }}
  ports:
    - {name: metrics, port: 8000, targetPort: metrics}
