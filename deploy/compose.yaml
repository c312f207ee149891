# Copy env.example to .env, fill it in, and run: docker compose up -d --build
name: cnstudy

x-app: &app
  build:
    context: ..
    dockerfile: deploy/Dockerfile
    args:
      EXTRAS: ${CNSTUDY_EXTRAS:-}
  env_file: .env
  environment:
    CNSTUDY_BASE_URL: https://${CNSTUDY_DOMAIN:?set it in .env}
    DATABASE_URL: postgres://cnstudy:${POSTGRES_PASSWORD:?set it in .env}@postgres/cnstudy
    REDIS_URL: redis://redis:6379/0
  # The secret key and stored reports, which all three share.
  volumes: [data:/data]
  init: true
  restart: unless-stopped

x-after-web: &after-web
  # The web server migrates the database before it answers.
  depends_on:
    web: {condition: service_healthy}

services:
  web:
    <<: *app
    command: [serve, --host, 0.0.0.0, --no-worker]
    # Requests that have arrived get 10 seconds to finish.
    stop_grace_period: 15s
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:8000/health/", timeout=5)
      interval: 15s
      start_period: 5m

  worker:
    <<: [*app, *after-web]
    command: [worker]
    # Long enough for model calls in flight to end and be saved.
    stop_grace_period: 140s

  scheduler:
    <<: [*app, *after-web]
    command: [scheduler]

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: cnstudy
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, cnstudy]
      interval: 5s
    restart: unless-stopped

  # It holds only nudges. The database is the truth, so nothing here needs to be kept.
  redis:
    image: redis:7
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
    restart: unless-stopped

  proxy:
    <<: *after-web
    image: caddy:2
    environment:
      CNSTUDY_DOMAIN: ${CNSTUDY_DOMAIN}
    ports: ["80:80", "443:443"]
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, certificates:/data]
    restart: unless-stopped

volumes:
  data:
  postgres:
  certificates:
