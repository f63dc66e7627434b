# The team set-up. docs/deployment.md says how to start it.
name: tilewise

x-tilewise: &tilewise
  build: .
  image: tilewise:local
  pull_policy: never
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment: &environment
    TILEWISE_DATA: /data
    TILEWISE_DATABASE_URL: postgresql://tilewise@postgres/tilewise
    TILEWISE_BROKER_URL: redis://redis
    TILEWISE_PUBLIC_URL: ${TILEWISE_PUBLIC_URL:-http://127.0.0.1:${TILEWISE_PORT:-8000}}
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-127.0.0.1}
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in a file named .env}
  volumes: ["data:/data"]
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }
  healthcheck:
    test: [CMD, tilewise, health]
    interval: 30s
    timeout: 20s
    start_period: 30s

services:
  postgres:
    image: postgres:17
    user: postgres
    restart: unless-stopped
    environment:
      POSTGRES_USER: tilewise
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in a file named .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the server that the image runs while it initialises does not answer.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tilewise]
      interval: 5s
      retries: 12

  # It only wakes workers, so it keeps nothing.
  redis:
    image: redis:7
    user: redis
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  migrate:
    <<: *tilewise
    command: [tilewise, migrate]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck: { disable: true }

  api:
    <<: *tilewise
    command: [tilewise, api, --host, 0.0.0.0, --port, "8000"]
    ports: ["${TILEWISE_BIND:-127.0.0.1}:${TILEWISE_PORT:-8000}:8000"]
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      start_period: 30s

  scheduler:
    <<: *tilewise
    command: [tilewise, scheduler]

  data-worker:
    <<: *tilewise
    command: [tilewise, worker, --queue, data]
    cpu_shares: &background 128  # of 1024, so that on a busy host analysts come first

  worker:
    <<: *tilewise
    command: [tilewise, worker, --queue, model]
    cpu_shares: *background

  interactive-worker:
    <<: *tilewise
    command: [tilewise, worker, --queue, interactive]

  gpu-worker:
    <<: *tilewise
    profiles: [gpu]
    command: [tilewise, worker, --queue, model]
    cpu_shares: *background
    environment:
      <<: *environment
      TILEWISE_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

volumes:
  data:
  postgres:
