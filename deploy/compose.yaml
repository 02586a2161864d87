# Two web nodes and a worker on PostgreSQL, NATS and Valkey, behind Caddy. docs/install.md shows how to write .env.
name: leafpost

x-node: &node
  image: leafpost
  pull_policy: never
  environment:
    BASE_URL: https://${DOMAIN:?Set it in .env, as docs/install.md shows}
    TRUSTED_PROXY_COUNT: 1
    KEYSET: ${KEYSET:?Set it in .env to what leafpost keys new prints}
    DATABASE_URL: postgres://leafpost:${POSTGRES_PASSWORD:?Set it in .env}@postgresql/leafpost
    NATS_URL: nats://leafpost:${NATS_PASSWORD:?Set it in .env}@nats
    VALKEY_URL: valkey://:${VALKEY_PASSWORD:?Set it in .env}@valkey
  depends_on:
    postgresql: { condition: service_healthy }
    nats: { condition: service_started }
    valkey: { condition: service_started }
  networks: [default, stores]
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits: { nofile: 65536 }
  stop_grace_period: 20s
  restart: unless-stopped
  # Docker's default keeps every line for ever.
  logging: &rotated { driver: local }

services:
  web-1: &web
    <<: *node
    command: [serve, --no-worker]

  web-2: *web

  worker:
    <<: *node
    command: [worker]
    # The image's check asks a port, and a worker has none.
    healthcheck: { disable: true }

  proxy:
    image: caddy:2
    environment:
      DOMAIN: ${DOMAIN}
      NODES: web-1:4000 web-2:4000
    ports: ["80:80", "443:443", "443:443/udp"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    restart: unless-stopped
    logging: *rotated

  postgresql:
    image: postgres:17
    environment:
      POSTGRES_USER: leafpost
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    healthcheck:
      # By TCP, since the server that sets up a new database answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=leafpost]
      interval: 5s
      start_period: 60s
    volumes: [postgresql:/var/lib/postgresql/data]
    networks: [stores]
    shm_size: 256m
    stop_grace_period: 60s
    restart: unless-stopped
    logging: *rotated

  nats:
    image: nats:2
    command: [--config, /nats.conf]
    configs: [nats.conf]
    volumes: [nats:/data]
    networks: [stores]
    restart: unless-stopped
    logging: *rotated

  valkey:
    image: valkey/valkey:9
    command: [valkey-server, /valkey.conf]
    configs: [valkey.conf]
    networks: [stores]
    restart: unless-stopped
    logging: *rotated

# In files, because every user of the host can read a command line.
configs:
  nats.conf:
    content: |
      jetstream { store_dir: "/data" }
      authorization { user: "leafpost", password: "${NATS_PASSWORD}" }
  valkey.conf:
    content: |
      requirepass "${VALKEY_PASSWORD}"
      save ""

networks:
  stores: { internal: true }

volumes:
  certificates:
  nats:
  postgresql:
