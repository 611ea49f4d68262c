image:
  # Build deploy/Containerfile, and push it to your registry.
  repository: quire
  # The chart's appVersion if empty.
  tag: ""
  pullSecrets: []

# The release's own if empty. values-trustgraph.yaml sets both as TrustGraph expects them.
namespace: ""
serviceName: ""

# run is a processor on the bus. serve answers HTTP on port 5001, and uses no broker, store, Loki or autoscaling.
command: run
# page or hybrid
chunkingMode: page
# All that TrustGraph's default embedding model reads of a chunk.
chunkMaxTokens: 256
languages: eng
ocr: auto
tableModel: "off"
# Any other flags of the command.
extraArgs: []

# pulsar, rabbitmq or kafka
backend: pulsar
pulsar:
  url: pulsar://pulsar:6650
  # A Secret whose key ca.crt holds a private authority's certificate.
  caSecret: ""
rabbitmq:
  host: rabbitmq
  port: 5672
kafka:
  bootstrapServers: kafka:9092
  securityProtocol: PLAINTEXT
  # As for Pulsar.
  caSecret: ""

# s3://bucket/prefix runs one flow with no TrustGraph.
store: ""
# Logs go to Loki too if this is set.
lokiUrl: ""
logFormat: json

# Plain variables, such as AWS_ENDPOINT.
env: {}
# Secrets whose keys are variables: QUIRE_API_KEY, PULSAR_API_KEY, RABBITMQ_USERNAME, RABBITMQ_PASSWORD,
# KAFKA_SASL_MECHANISM, KAFKA_SASL_USERNAME, KAFKA_SASL_PASSWORD, LOKI_USERNAME, LOKI_PASSWORD,
# AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY.
envSecrets: []

replicas: 1
graceSeconds: 55
# The number of workers, their memory and the memory budget follow the limits. 1400M takes documents of up to 245 MB
# with their outputs.
resources:
  requests: {cpu: 500m, memory: 700M}
  limits: {cpu: "1", memory: 1400M}
nodeSelector: {}
tolerations: []

serviceMonitor:
  enabled: false
  labels: {}

# Needs KEDA.
autoscaling:
  enabled: false
  minReplicas: 1
  maxReplicas: 8
  # Waiting documents for each replica.
  backlog: 20
  # KEDA runs in a namespace of its own, so it needs full names. If empty, these are the services
  # `pulsar` and `kafka` in Quire's namespace.
  pulsarAdminUrl: ""
  kafkaBootstrapServers: ""
  # Whether the Pulsar topics are partitioned.
  partitioned: false
  # A TriggerAuthentication. On RabbitMQ it must give `host`.
  authentication: ""
  # TrustGraph's flows to watch. Not used with `store`.
  flows:
    - {workspace: default, flow: default}
