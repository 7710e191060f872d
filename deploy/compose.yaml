# Put POSTGRES_PASSWORD (letters and digits) and HYPERSDI_SECRET_KEY in .env, and run
# docker compose up --scale worker=2
# The server's log shows the link that creates the administrator.
name: hypersdi

x-hypersdi: &hypersdi
  build: ..
  init: true
  restart: unless-stopped
  depends_on:
    database:
      condition: service_healthy
  environment:
    HYPERSDI_DATABASE_URL: postgresql://hypersdi:${POSTGRES_PASSWORD:?}@database/hypersdi
    HYPERSDI_BASE_URL: ${HYPERSDI_BASE_URL:-http://localhost:8000}
    HYPERSDI_SMTP_URL: ${HYPERSDI_SMTP_URL:-}
    HYPERSDI_MAIL_FROM: ${HYPERSDI_MAIL_FROM:-}
    # The containers share no home, and a key file would be lost with its container.
    HYPERSDI_SECRET_KEY: ${HYPERSDI_SECRET_KEY:?make one with openssl rand -base64 32, and keep it}
    # A reverse proxy on this machine reaches the server from the gateway below.
    HYPERSDI_TRUSTED_PROXIES: ${HYPERSDI_TRUSTED_PROXIES:-172.29.83.1}
    HYPERSDI_LOG_FORMAT: json

services:
  server:
    <<: *hypersdi
    ports: ["127.0.0.1:8000:8000", "127.0.0.1:8025:8025"]
  worker:
    <<: *hypersdi
    command: worker
  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: hypersdi
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U hypersdi
      interval: 5s
      retries: 20
    volumes: ["database:/var/lib/postgresql/data"]

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.83.0/24
          gateway: 172.29.83.1

volumes:
  database:
