# Every key of version 1. Later versions must still read this file as it is.
version: 1
defaults:
  interval: 30s
  series: 2000
  sample_interval: 10s
  view_interval: 5m
deployment:
  ingestion: false
  raw_retained: false
  results_retained: true
  memory_only: true
  sketches: [kll]
  max_held_bytes: 2GiB
  fanout: {max_reads: 8, max_merges: 16, hop_cost: 0.25, hop_latency: 1ms}
widths: all-divisors
sharing:
  roll-up: false
prices:
  cpu_op: 2e-6
  scanned_byte: 3e-7
  memory_byte_second: 4e-7
  disk_byte_second: 5e-9
metrics:
  checkout_seconds:
    series: 120
    sample_interval: 1s
    non_negative: true
    labels: {job: 10, region: 4}
    blocks: 12
  basket_bytes:
    native_histograms: true
    blocks: [1000, 2KiB]
overrides:
  - match: Shop/*
    accuracy: {epsilon: 0.05}
    max_latency: 2s
    view_interval: 1m
queries:
  - name: p99
    expr: quantile_over_time(0.99, checkout_seconds[5m])
    record: checkout:p99
    interval: 10s
    phase: 2s
    step: 1m
    span: 1h
    accuracy: {epsilon: 0.01, delta: 0.001, metric: rank}
    max_latency: 50ms
