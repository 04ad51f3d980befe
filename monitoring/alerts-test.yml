# Run with: promtool test rules alerts-test.yml
# Each series has one value a minute. A check without exp_alerts expects silence.
rule_files: [alerts.yml]

tests:
  - name: a relay is down only once its standby is gone too
    interval: 1m
    input_series:
      - series: 'outbox_status_up{job="relay",schema="outbox",instance="a"}'
        values: 1x2 stale
      - series: 'outbox_status_up{job="relay",schema="outbox",instance="b"}'
        values: 1x9 stale
    alert_rule_test:
      - {eval_time: 10m, alertname: OutboxRelayDown}
      - eval_time: 12m
        alertname: OutboxRelayDown
        exp_alerts:
          - exp_labels: {job: relay, schema: outbox, severity: critical}
            exp_annotations:
              summary: "No relay answers Prometheus, so events are probably not being published"
              runbook: docs/operations.md#outboxrelaydown

  - name: a relay that has never been scraped is down
    interval: 1m
    input_series:
      - series: 'up{job="relay"}'
        values: 0x5
    alert_rule_test:
      - eval_time: 2m
        alertname: OutboxRelayDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "No relay answers Prometheus, so events are probably not being published"
              runbook: docs/operations.md#outboxrelaydown

  - name: a lasting database outage raises one alert
    interval: 1m
    input_series:
      - series: 'outbox_status_up{job="relay",schema="outbox",instance="a"}'
        values: 1 0 1 1 0x5
      - series: 'outbox_leader_ready{job="relay",schema="outbox",instance="a"}'
        values: 1 NaN 1 1 NaN NaN NaN NaN
    alert_rule_test:
      - {eval_time: 2m, alertname: OutboxDatabaseUnreachable}
      - {eval_time: 6m, alertname: OutboxNotPublishing}
      - {eval_time: 6m, alertname: OutboxRelayDown}
      - eval_time: 6m
        alertname: OutboxDatabaseUnreachable
        exp_alerts:
          - exp_labels: {job: relay, schema: outbox, severity: critical}
            exp_annotations:
              summary: "No relay can read the outbox in the schema outbox"
              runbook: docs/operations.md#outboxdatabaseunreachable

  - name: a takeover is no outage, and an instance without the database hides none
    interval: 1m
    input_series:
      - series: 'outbox_leader_ready{job="relay",schema="outbox",instance="a"}'
        values: 1 0 1 1 0x5
      - series: 'outbox_leader_ready{job="relay",schema="outbox",instance="b"}'
        values: NaN NaN NaN NaN NaN NaN NaN
    alert_rule_test:
      - {eval_time: 1m, alertname: OutboxNotPublishing}
      - eval_time: 6m
        alertname: OutboxNotPublishing
        exp_alerts:
          - exp_labels: {job: relay, schema: outbox, severity: critical}
            exp_annotations:
              summary: "The outbox in the schema outbox has no leader that is ready"
              runbook: docs/operations.md#outboxnotpublishing

  - name: a growing backlog is a delay
    interval: 1m
    input_series:
      - series: 'outbox_oldest_unsent_age_seconds{job="relay",schema="outbox",instance="a"}'
        values: 0+60x6
      - series: 'outbox_oldest_parked_age_seconds{job="relay",schema="outbox",instance="a",cause="too_large"}'
        values: 0x6
    alert_rule_test:
      - {eval_time: 3m, alertname: OutboxEventsDelayed}
      - eval_time: 5m
        alertname: OutboxEventsDelayed
        exp_alerts:
          - exp_labels: {job: relay, schema: outbox, severity: warning}
            exp_annotations:
              summary: "Events in the schema outbox wait for 5m 0s"
              runbook: docs/operations.md#outboxeventsdelayed

  - name: a parked event is reported by its cause, and neither counts as a delay nor hides one
    interval: 1m
    input_series:
      - series: 'outbox_oldest_unsent_age_seconds{job="relay",schema="outbox",instance="a"}'
        values: 600+60x12
      - series: 'outbox_oldest_parked_age_seconds{job="relay",schema="outbox",instance="a",cause="too_large"}'
        values: 600+60x12
      - series: 'outbox_parked_events{job="relay",schema="outbox",instance="a",cause="too_large"}'
        values: 1x12
      - series: 'outbox_parked_events{job="relay",schema="outbox",instance="b",cause="too_large"}'
        values: 1x12
      - series: 'outbox_parked_events{job="relay",schema="outbox",instance="a",cause="predecessor"}'
        values: 7x12
      - series: 'outbox_relay_latency_seconds_bucket{job="relay",schema="outbox",instance="a",le="30.0"}'
        values: 0+100x5 500x6
      - series: 'outbox_relay_latency_seconds_bucket{job="relay",schema="outbox",instance="a",le="300.0"}'
        values: 0+100x12
      - series: 'outbox_relay_latency_seconds_bucket{job="relay",schema="outbox",instance="a",le="+Inf"}'
        values: 0+100x12
    alert_rule_test:
      - {eval_time: 1m, alertname: OutboxEventsParked}
      - {eval_time: 5m, alertname: OutboxEventsDelayed}
      - eval_time: 5m
        alertname: OutboxEventsParked
        exp_alerts:
          - exp_labels: {job: relay, schema: outbox, cause: too_large, severity: warning}
            exp_annotations:
              summary: "Events that Kafka refuses (too_large): 1"
              runbook: docs/operations.md#outboxeventsparked
      - eval_time: 10m
        alertname: OutboxEventsDelayed
        exp_alerts:
          - exp_labels: {job: relay, schema: outbox, severity: warning}
            exp_annotations:
              summary: "Events in the schema outbox wait for 2m 45s"
              runbook: docs/operations.md#outboxeventsdelayed

  - name: retained WAL is held against the budget
    interval: 1m
    input_series:
      - series: 'outbox_wal_retained_bytes{job="relay",schema="outbox",instance="a"}'
        values: 40x4 75x4
      - series: 'outbox_wal_budget_bytes{job="relay",schema="outbox",instance="a"}'
        values: 100x9
    alert_rule_test:
      - {eval_time: 4m, alertname: OutboxWalNearBudget}
      - eval_time: 8m
        alertname: OutboxWalNearBudget
        exp_alerts:
          - exp_labels: {job: relay, schema: outbox, severity: warning}
            exp_annotations:
              summary: "The slot holds back 75% of its WAL budget"
              runbook: docs/operations.md#outboxwalnearbudget

  - name: failing writes count, and version conflicts and a single error do not
    interval: 1m
    input_series:
      - series: 'outbox_writer_append_seconds_count{job="shop",source="/orders",outcome="error"}'
        values: 0 1x4 1+9x6
      - series: 'outbox_writer_append_seconds_count{job="shop",source="/orders",outcome="conflict"}'
        values: 0+9x12
    alert_rule_test:
      - {eval_time: 3m, alertname: OutboxWritesFailing}
      - eval_time: 10m
        alertname: OutboxWritesFailing
        exp_alerts:
          - exp_labels: {job: shop, source: /orders, severity: critical}
            exp_annotations:
              summary: "/orders cannot append events, so its transactions fail"
              runbook: docs/operations.md#outboxwritesfailing

  - name: a consumer is down while its instances are unready or gone
    interval: 1m
    input_series:
      - series: 'outbox_inbox_ready{job="shop",consumer="stock",instance="a"}'
        values: 0x9 stale
      - series: 'outbox_inbox_ready{job="shop",consumer="stock",instance="b"}'
        values: 1x4 stale
    alert_rule_test:
      - {eval_time: 4m, alertname: OutboxInboxDown}
      - eval_time: 8m
        alertname: OutboxInboxDown
        exp_alerts:
          - exp_labels: {job: shop, consumer: stock, severity: critical}
            exp_annotations:
              summary: "No instance of the consumer stock is consuming"
              runbook: docs/operations.md#outboxinboxdown
      - eval_time: 20m
        alertname: OutboxInboxDown
        exp_alerts:
          - exp_labels: {job: shop, consumer: stock, severity: critical}
            exp_annotations:
              summary: "No instance of the consumer stock is consuming"
              runbook: docs/operations.md#outboxinboxdown

  - name: a consumer's parked events and long waits are reported
    interval: 1m
    input_series:
      - series: 'outbox_inbox_parked_events{job="shop",consumer="stock",instance="a"}'
        values: 0x2 2x5
      - series: 'outbox_inbox_oldest_waiting_age_seconds{job="shop",consumer="stock",instance="a"}'
        values: 0+60x8
    alert_rule_test:
      - {eval_time: 2m, alertname: OutboxInboxEventsParked}
      - {eval_time: 2m, alertname: OutboxInboxEventsWaiting}
      - eval_time: 5m
        alertname: OutboxInboxEventsParked
        exp_alerts:
          - exp_labels: {job: shop, consumer: stock, severity: warning}
            exp_annotations:
              summary: "Events that the consumer stock has parked: 2"
              runbook: docs/operations.md#outboxinboxeventsparked
      - eval_time: 5m
        alertname: OutboxInboxEventsWaiting
        exp_alerts:
          - exp_labels: {job: shop, consumer: stock, severity: warning}
            exp_annotations:
              summary: "An event of the consumer stock has waited 5m 0s for an earlier one"
              runbook: docs/operations.md#outboxinboxeventswaiting
