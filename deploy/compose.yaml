# Pulsar, an S3 store and Quire, with no TrustGraph.
#   S3_SECRET=... docker compose -f deploy/compose.yaml up -d --build
#   docker compose -f deploy/compose.yaml exec -T quire quire submit - < report.pdf
name: quire

services:
  pulsar:
    image: docker.io/apachepulsar/pulsar:4.2.1
    command: [bin/pulsar, standalone, --no-functions-worker, --no-stream-storage, --advertised-address, pulsar]
    volumes: [pulsar:/pulsar/data]
    healthcheck:
      test: [CMD, curl, -sf, http://localhost:8080/admin/v2/namespaces/public/default]
      interval: 5s
      retries: 60
    restart: unless-stopped

  s3:
    image: docker.io/chrislusf/seaweedfs:4.18
    command: [server, -dir=/data, -s3, -master.telemetry=false]
    environment: &credentials
      AWS_ACCESS_KEY_ID: quire
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?choose a secret for the S3 store}
    volumes: [s3:/data]
    restart: unless-stopped

  bucket:
    image: docker.io/chrislusf/seaweedfs:4.18
    entrypoint: [sh, -c]
    command:
      - until printf 's3.bucket.create -name quire\ns3.bucket.list\n' | weed shell -master s3:9333 | grep -q 'quire.*size'; do sleep 1; done
    depends_on: [s3]

  quire:
    image: quire:0.1.0
    build: {context: .., dockerfile: deploy/Containerfile}
    command:
      - quire
      - run
      - --store=s3://quire
      - --chunking-mode=${CHUNKING_MODE:-hybrid}
      # All that TrustGraph's default embedding model reads of a chunk.
      - --chunk-max-tokens=${CHUNK_MAX_TOKENS:-256}
      - --languages=${LANGUAGES:-pol,eng}
      - --no-loki-enabled
    environment:
      <<: *credentials
      PULSAR_HOST: pulsar://pulsar:6650
      AWS_ENDPOINT: http://s3:8333
      AWS_ALLOW_HTTP: "true"
      AWS_REGION: us-east-1
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges]
    stop_grace_period: 30s
    deploy:
      resources:
        limits: {cpus: "2", memory: 2800M}
    depends_on:
      pulsar: {condition: service_healthy}
      bucket: {condition: service_completed_successfully}
    restart: unless-stopped

volumes:
  pulsar:
  s3:
