# POSTGRES_PASSWORD=... WAREHOUSE=/srv/warehouse docker compose --file docker/compose.yaml up
# Add --profile watcher to keep statistics fresh.
name: statstore

x-statstore: &statstore
  image: statstore
  build:
    context: ..
    dockerfile: docker/Dockerfile
  restart: unless-stopped
  volumes:
    # Locations are paths, so engines on the host must see the files where the containers do.
    - type: bind
      source: ${WAREHOUSE:?set WAREHOUSE to the absolute path of a folder that user 900 can write to}
      target: ${WAREHOUSE}

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: statstore
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD to a password of your choice}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=statstore]
      interval: 2s
      retries: 30

  statstore:
    <<: *statstore
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      STATSTORE_POSTGRES: postgresql://statstore@postgres/statstore
      PGPASSWORD: ${POSTGRES_PASSWORD}
      STATSTORE_WAREHOUSE: ${WAREHOUSE}
    ports:
      - ${PUBLISH_ON:-127.0.0.1}:9083:9083
      - ${PUBLISH_ON:-127.0.0.1}:9084:9084
    stop_grace_period: 40s

  watcher:
    <<: *statstore
    profiles: [watcher]
    depends_on:
      statstore:
        condition: service_healthy
    command: [statstore, analyze, --watch]
    environment:
      STATSTORE_SERVER: thrift://statstore:9083
    healthcheck:
      disable: true

volumes:
  postgres:
