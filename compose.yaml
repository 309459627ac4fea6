# Put ANTHROPIC_API_KEY, OPENAI_API_KEY and any other settings in .env. See docs/operating.md.
name: camus

x-camus: &camus
  build: .
  restart: unless-stopped
  # Camus hands its work over within 20 s.
  stop_grace_period: 30s
  env_file: .env
  # Runners read the App's secrets, which set-up stores here.
  volumes: [data:/data]
  depends_on:
    redis: { condition: service_healthy }

services:
  web:
    <<: *camus
    command: serve --no-runner
    environment:
      REDIS_URL: redis://redis:6379
      PORT: "3000"
      # The process that faces the network needs no model key.
      ANTHROPIC_API_KEY: ""
      OPENAI_API_KEY: ""
    ports: ["127.0.0.1:3000:3000"]
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:3000/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      interval: 30s

  runner:
    <<: *camus
    command: runner
    environment:
      REDIS_URL: redis://redis:6379
    # Docker's defaults forbid the user namespace, the mounts and the fresh /proc that bubblewrap makes.
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]

  redis:
    image: redis:8
    restart: unless-stopped
    command: redis-server --appendonly yes --appendfsync always --maxmemory-policy noeviction
    volumes: [redis:/data]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep PONG"]
      interval: 5s

volumes:
  data:
  redis:
