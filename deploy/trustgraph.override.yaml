# Puts Quire in the place of an existing TrustGraph deployment's decoder, whose command stays as it is.
#   docker compose -f docker-compose.yaml -f trustgraph.override.yaml up -d document-decoder
services:
  document-decoder:
    image: ${QUIRE_IMAGE:-quire:0.1.0}
    environment:
      QUIRE_CHUNKING_MODE: ${CHUNKING_MODE:-page}
      # All that TrustGraph's default embedding model reads of a chunk.
      QUIRE_CHUNK_MAX_TOKENS: ${CHUNK_MAX_TOKENS:-256}
      QUIRE_LANGUAGES: ${LANGUAGES:-eng}
    read_only: true
    cap_drop: [ALL]
    stop_grace_period: 30s
