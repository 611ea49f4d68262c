# Quire over HTTP, with no broker, at http://127.0.0.1:5001.
#   QUIRE_API_KEY=... docker compose -f deploy/compose.serve.yaml up -d --build
name: quire-serve

services:
  quire:
    image: quire:0.1.0
    build: {context: .., dockerfile: deploy/Containerfile}
    command: [quire, serve, --host=0.0.0.0, "--languages=${LANGUAGES:-pol,eng}"]
    environment:
      QUIRE_API_KEY: ${QUIRE_API_KEY:-}
    ports: ["127.0.0.1:5001:5001"]
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges]
    stop_grace_period: 30s
    deploy:
      resources:
        limits: {cpus: "2", memory: 2800M}
    restart: unless-stopped
