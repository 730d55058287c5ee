# openssl rand -hex 32 > deploy/tokens
# docker compose -f deploy/compose.yaml up --build
name: saidso
services:
  saidso:
    image: saidso:0.1.0
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      SAIDSO_TOKEN_FILE: /run/secrets/tokens
      SAIDSO_MAX_BUFFER_MIB: "2560"
    secrets: [tokens]
    ports:
      - 127.0.0.1:50051:50051
      - 127.0.0.1:9051:9051
    mem_limit: 4g
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 15s
    restart: unless-stopped
secrets:
  tokens:
    file: tokens
