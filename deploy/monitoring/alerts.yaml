groups:
  - name: saidso
    rules:
      - alert: SaidsoDown
        expr: max by (namespace, job) (max_over_time(saidso_ready[1h])) unless max by (namespace, job) (saidso_ready) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} has no ready replica."
      - alert: SaidsoFailingCalls
        expr: |
          sum by (namespace, job) (rate(saidso_grpc_calls_total{code=~"Internal|Unknown"}[5m]))
            / sum by (namespace, job) (rate(saidso_grpc_calls_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Over 1% of calls to {{ $labels.job }} fail inside the server."
      - alert: SaidsoRefusingCalls
        expr: |
          sum by (namespace, job) (rate(saidso_grpc_calls_total{code="ResourceExhausted"}[5m]))
            / sum by (namespace, job) (rate(saidso_grpc_calls_total[5m])) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of calls to {{ $labels.job }} meet a limit. Add replicas, or find the client in the logs."
      - alert: SaidsoSlowQueue
        expr: histogram_quantile(0.99, sum by (namespace, job, le) (rate(saidso_queue_wait_seconds_bucket[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Work waits over a second for inference in {{ $labels.job }}. Add replicas."
      - alert: SaidsoNearLimit
        expr: saidso_in_use / saidso_limit > 0.75
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} holds over 75% of its {{ $labels.resource }}."
      - alert: SaidsoFailingHypotheses
        expr: |
          sum by (namespace, job) (rate(saidso_verdicts_total{decision="error"}[10m]))
            / sum by (namespace, job) (rate(saidso_verdicts_total[10m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of hypotheses get an error. Clients' times may be wrong, or older than the history."
      - alert: SaidsoReloadFailing
        expr: saidso_reload_failing > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot load its new {{ $labels.what }}, and still uses the old."
      - alert: SaidsoPanicked
        expr: increase(saidso_panics_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A bug failed a request on {{ $labels.instance }}. Its log names the place."
