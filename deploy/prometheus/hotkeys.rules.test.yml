# promtool test rules hotkeys.rules.test.yml
rule_files: [hotkeys.rules.yml]
evaluation_interval: 30m
tests:
  - name: one of two plans stops running
    interval: 5m
    input_series:
      - series: hotkeys_last_run_timestamp_seconds{plan="events"}
        values: 0x400
      - series: hotkeys_last_run_timestamp_seconds{plan="orders"}
        values: 0x287 86400x112
    alert_rule_test:
      - eval_time: 25h
        alertname: HotKeysPlannerStopped
        exp_alerts: []
      - eval_time: 27h
        alertname: HotKeysPlannerStopped
        exp_alerts:
          - exp_labels: {severity: critical, plan: events}
            exp_annotations:
              summary: "The planner has not run for events in 26 hours. Check its scheduler."
      - eval_time: 30h
        alertname: HotKeysMetricsMissing
        exp_alerts: []

  - name: the metrics vanish
    interval: 5m
    input_series:
      - series: hotkeys_last_run_timestamp_seconds{plan="events"}
        values: 0x12
    alert_rule_test:
      - eval_time: 26h
        alertname: HotKeysMetricsMissing
        exp_alerts: []
      - eval_time: 29h
        alertname: HotKeysMetricsMissing
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "No plan has had metrics in 26 hours. Check the planner and alerts.metrics."

  - name: a plan grows old
    interval: 5m
    input_series:
      - series: hotkeys_data_date_timestamp_seconds{plan="events"}
        values: 0x1400
    alert_rule_test:
      - eval_time: 107h
        alertname: HotKeysPlanStale
        exp_alerts: []
      - eval_time: 109h
        alertname: HotKeysPlanStale
        exp_alerts:
          - exp_labels: {severity: warning, plan: events}
            exp_annotations:
              summary: "Jobs are about to lose plan events. Plan a recent day."

  - name: a rule warns, gets worse and recovers
    interval: 5m
    input_series:
      - series: hotkeys_alert_level{plan="events", rule="unknown-share"}
        values: 1x11 2x11 0x11
    alert_rule_test:
      - eval_time: 30m
        alertname: HotKeysDataWarning
        exp_alerts:
          - exp_labels: {severity: warning, plan: events, rule: unknown-share}
            exp_annotations:
              summary: "unknown-share fires for events. Run 'hotkeys report' or read the planner's log."
      - eval_time: 30m
        alertname: HotKeysDataError
        exp_alerts: []
      - eval_time: 90m
        alertname: HotKeysDataError
        exp_alerts:
          - exp_labels: {severity: critical, plan: events, rule: unknown-share}
            exp_annotations:
              summary: "unknown-share fires for events. Run 'hotkeys report' or read the planner's log."
      - eval_time: 90m
        alertname: HotKeysDataWarning
        exp_alerts: []
      - eval_time: 150m
        alertname: HotKeysDataError
        exp_alerts: []

  - name: a run fails and the webhook is down
    interval: 5m
    input_series:
      - series: hotkeys_last_run_success{plan="events"}
        values: 1x11 0x11
      - series: hotkeys_undelivered_notifications{plan="events"}
        values: 0x11 2x11
    alert_rule_test:
      - eval_time: 30m
        alertname: HotKeysPlannerFailed
        exp_alerts: []
      - eval_time: 30m
        alertname: HotKeysWebhookDown
        exp_alerts: []
      - eval_time: 90m
        alertname: HotKeysPlannerFailed
        exp_alerts:
          - exp_labels: {severity: warning, plan: events}
            exp_annotations:
              summary: "The last run for events failed. Read the planner's log."
      - eval_time: 90m
        alertname: HotKeysWebhookDown
        exp_alerts:
          - exp_labels: {severity: warning, plan: events}
            exp_annotations:
              summary: "Notifications for events are waiting. Check the webhook."
