# Alerts for Outbox CDC. Each has a runbook under its name in docs/operations.md.
# An outbox is told apart by the labels job and schema. Every instance reports what the database knows, hence the max.
groups:
  - name: outbox-relay
    rules:
      - alert: OutboxRelayDown
        # The first part names the outbox for a day. The second goes on after that, if no relay at all is scraped.
        expr: |
          max by (job, schema) (present_over_time(outbox_status_up[1d])) unless on (job, schema) outbox_status_up
          or absent_over_time(outbox_status_up[1d])
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: No relay answers Prometheus, so events are probably not being published
          runbook: docs/operations.md#outboxrelaydown

      - alert: OutboxDatabaseUnreachable
        expr: max by (job, schema) (outbox_status_up) == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: No relay can read the outbox in the schema {{ $labels.schema }}
          runbook: docs/operations.md#outboxdatabaseunreachable

      - alert: OutboxNotPublishing
        expr: max by (job, schema) (outbox_leader_ready) == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: The outbox in the schema {{ $labels.schema }} has no leader that is ready
          runbook: docs/operations.md#outboxnotpublishing

      - alert: OutboxEventsDelayed
        # The oldest unsent event may be a parked one, which has its own alert.
        expr: |
          max by (job, schema) (outbox_oldest_unsent_age_seconds) > 60
          and max by (job, schema) (outbox_oldest_unsent_age_seconds) > max by (job, schema) (outbox_oldest_parked_age_seconds)
          or histogram_quantile(0.5, sum by (job, schema, le) (rate(outbox_relay_latency_seconds_bucket[1m]))) > 30
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: Events in the schema {{ $labels.schema }} wait for {{ $value | humanizeDuration }}
          runbook: docs/operations.md#outboxeventsdelayed

      - alert: OutboxEventsParked
        expr: max by (job, schema, cause) (outbox_parked_events{cause!="predecessor"}) > 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "Events that Kafka refuses ({{ $labels.cause }}): {{ $value }}"
          runbook: docs/operations.md#outboxeventsparked

      - alert: OutboxWalNearBudget
        expr: max by (job, schema) (outbox_wal_retained_bytes / outbox_wal_budget_bytes) > 0.5
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: The slot holds back {{ $value | humanizePercentage }} of its WAL budget
          runbook: docs/operations.md#outboxwalnearbudget

  - name: outbox-writer
    rules:
      - alert: OutboxWritesFailing
        expr: sum by (job, source) (rate(outbox_writer_append_seconds_count{outcome="error"}[1m])) > 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.source }} cannot append events, so its transactions fail"
          runbook: docs/operations.md#outboxwritesfailing

  - name: outbox-inbox
    rules:
      - alert: OutboxInboxDown
        # It holds both when no instance is ready and, for a day, when none is scraped.
        expr: |
          max by (job, consumer) (present_over_time(outbox_inbox_ready[1d]))
          unless on (job, consumer) outbox_inbox_ready == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No instance of the consumer {{ $labels.consumer }} is consuming
          runbook: docs/operations.md#outboxinboxdown

      - alert: OutboxInboxEventsParked
        expr: max by (job, consumer) (outbox_inbox_parked_events) > 0
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "Events that the consumer {{ $labels.consumer }} has parked: {{ $value }}"
          runbook: docs/operations.md#outboxinboxeventsparked

      - alert: OutboxInboxEventsWaiting
        expr: max by (job, consumer) (outbox_inbox_oldest_waiting_age_seconds) > 120
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: An event of the consumer {{ $labels.consumer }} has waited {{ $value | humanizeDuration }} for an earlier one
          runbook: docs/operations.md#outboxinboxeventswaiting
