# The demo in containers: `docker compose up`, then open http://127.0.0.1:8080/. See docs/demo.md.
# The password and the console's token are public, and Kafka has neither, so every published port stays on loopback.
name: outbox-cdc

x-patience: &patience
  interval: 5s
  timeout: 15s
  retries: 12
  start_period: 30s

services:
  postgres:
    image: postgres:18.1
    user: postgres
    command: [postgres, -c, wal_level=logical]
    environment:
      POSTGRES_USER: demo
      POSTGRES_PASSWORD: demo
      POSTGRES_DB: orders
    configs:
      - source: warehouse-database
        target: /docker-entrypoint-initdb.d/warehouse.sql
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      <<: *patience
      # The first start runs a temporary server, which answers on the Unix socket alone.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, demo, -d, orders]

  kafka:
    image: apache/kafka:4.3.1
    environment:
      # One variable discards the image's whole default configuration, so all of it is here.
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: HOST://:9092,NETWORK://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,NETWORK://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,NETWORK:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: NETWORK
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    ports:
      - 127.0.0.1:9092:9092
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      <<: *patience
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]

  migrate:
    build: { context: ., target: outbox }
    entrypoint: [sh, -ec]
    command:
      - |
        for database in orders warehouse; do
          export OUTBOX_DATABASE_URL=jdbc:postgresql://postgres:5432/$$database
          outbox/bin/outbox migrate
          outbox/bin/outbox inbox migrate
        done
    environment:
      OUTBOX_DATABASE_USER: demo
      OUTBOX_DATABASE_PASSWORD: demo
    depends_on:
      postgres: { condition: service_healthy }

  relay:
    build: { context: ., target: outbox }
    command: [relay]
    environment:
      OUTBOX_DATABASE_URL: jdbc:postgresql://postgres:5432/orders
      OUTBOX_DATABASE_USER: demo
      OUTBOX_DATABASE_PASSWORD: demo
      OUTBOX_KAFKA_BOOTSTRAP_SERVERS: kafka:19092
      OUTBOX_HTTP_HOST: 0.0.0.0
      OUTBOX_HTTP_PORT: 8090
      OUTBOX_HTTP_TOKEN: ${DEMO_CONSOLE_TOKEN:-outbox-demo-console}
    ports:
      - 127.0.0.1:${DEMO_CONSOLE_PORT:-8090}:8090
    depends_on:
      kafka: { condition: service_healthy }
      migrate: { condition: service_completed_successfully }
    healthcheck:
      <<: *patience
      test: [CMD, curl, -fsS, "http://127.0.0.1:8090/health/ready"]

  orders:
    build: { context: ., target: orders }
    environment:
      ORDERS_DATABASE_URL: jdbc:postgresql://postgres:5432/orders
      ORDERS_DATABASE_USER: demo
      ORDERS_DATABASE_PASSWORD: demo
      ORDERS_KAFKA_BOOTSTRAP_SERVERS: kafka:19092
      ORDERS_HTTP_HOST: 0.0.0.0
      ORDERS_HTTP_PORT: 8080
    ports:
      - 127.0.0.1:${DEMO_ORDERS_PORT:-8080}:8080
    depends_on:
      kafka: { condition: service_healthy }
      migrate: { condition: service_completed_successfully }
    healthcheck:
      <<: *patience
      test: [CMD, curl, -fsS, "http://127.0.0.1:8080/health/ready"]

  warehouse:
    build: { context: ., target: warehouse }
    environment:
      WAREHOUSE_DATABASE_URL: jdbc:postgresql://postgres:5432/warehouse
      WAREHOUSE_DATABASE_USER: demo
      WAREHOUSE_DATABASE_PASSWORD: demo
      WAREHOUSE_KAFKA_BOOTSTRAP_SERVERS: kafka:19092
      WAREHOUSE_HTTP_HOST: 0.0.0.0
      WAREHOUSE_HTTP_PORT: 8081
    ports:
      - 127.0.0.1:${DEMO_WAREHOUSE_PORT:-8081}:8081
    depends_on:
      kafka: { condition: service_healthy }
      migrate: { condition: service_completed_successfully }
    healthcheck:
      <<: *patience
      test: [CMD, curl, -fsS, "http://127.0.0.1:8081/health/ready"]

configs:
  warehouse-database:
    content: CREATE DATABASE warehouse;

volumes:
  postgres:
  kafka:
