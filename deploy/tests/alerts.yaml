# promtool test rules: every alert fires on a sick replica, and none on a healthy one.
rule_files: [../monitoring/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'saidso_ready{job="well"}', values: 1+0x30}
      - {series: 'saidso_grpc_calls_total{job="well",code="Ok"}', values: 0+1000x30}
      - {series: 'saidso_grpc_calls_total{job="well",code="Internal"}', values: 0+1x30}
      - {series: 'saidso_grpc_calls_total{job="well",code="ResourceExhausted"}', values: 0+10x30}
      - {series: 'saidso_queue_wait_seconds_bucket{job="well",le="1"}', values: 0+100x30}
      - {series: 'saidso_queue_wait_seconds_bucket{job="well",le="+Inf"}', values: 0+100x30}
      - {series: 'saidso_in_use{job="well",resource="streams"}', values: 50+0x30}
      - {series: 'saidso_limit{job="well",resource="streams"}', values: 100+0x30}
      - {series: 'saidso_verdicts_total{job="well",decision="reject"}', values: 0+100x30}
      - {series: 'saidso_verdicts_total{job="well",decision="error"}', values: 0+1x30}
      - {series: 'saidso_reload_failing{job="well"}', values: 0+0x30}
      - {series: 'saidso_panics_total{job="well"}', values: 1+0x30}

      - {series: 'saidso_ready{job="sick"}', values: 1 1 1 stale}
      - {series: 'saidso_grpc_calls_total{job="sick",code="Ok"}', values: 0+100x30}
      - {series: 'saidso_grpc_calls_total{job="sick",code="Internal"}', values: 0+10x30}
      - {series: 'saidso_grpc_calls_total{job="sick",code="ResourceExhausted"}', values: 0+10x30}
      - {series: 'saidso_queue_wait_seconds_bucket{job="sick",le="1"}', values: 0+10x30}
      - {series: 'saidso_queue_wait_seconds_bucket{job="sick",le="5"}', values: 0+100x30}
      - {series: 'saidso_queue_wait_seconds_bucket{job="sick",le="+Inf"}', values: 0+100x30}
      - {series: 'saidso_in_use{job="sick",resource="streams"}', values: 90+0x30}
      - {series: 'saidso_limit{job="sick",resource="streams"}', values: 100+0x30}
      - {series: 'saidso_verdicts_total{job="sick",decision="reject"}', values: 0+100x30}
      - {series: 'saidso_verdicts_total{job="sick",decision="error"}', values: 0+10x30}
      - {series: 'saidso_reload_failing{job="sick"}', values: 1+0x30}
      - {series: 'saidso_panics_total{job="sick"}', values: 0+1x30}
    promql_expr_test:
      - expr: count by (job) (count by (job, alertname) (ALERTS{alertstate="firing"}))
        eval_time: 25m
        exp_samples:
          - {labels: '{job="sick"}', value: 8}
