# The monitoring of a small web shop. Try:
#
#   planselect plan examples/shop.yaml
#   planselect explain examples/shop.yaml --query checkout-p99
version: 1

metrics:
  http_requests_total:
    series: 6000
    sample_interval: 15s
    non_negative: true
    labels: {service: 12, region: 4, code: 5, route: 25}
  checkout_seconds:
    series: 200
    sample_interval: 1s
    non_negative: true
    labels: {region: 4, instance: 50}
  queue_depth:
    series: 400
    sample_interval: 5s
    non_negative: true
    labels: {queue: 20, instance: 20}

queries:
  # Three views of the same traffic can share one rate.
  - name: traffic-by-service
    expr: sum by (service) (rate(http_requests_total[5m]))
    interval: 30s
  - name: traffic-by-region
    expr: sum by (region) (rate(http_requests_total[5m]))
    interval: 30s
  - name: busiest-routes
    expr: topk(5, sum by (route) (rate(http_requests_total[5m])))
    interval: 30s

  # An error budget over long ranges can merge precomputed windows.
  - name: error-ratio-1h
    expr: |
      sum by (service) (rate(http_requests_total{code="500"}[1h]))
        / sum by (service) (rate(http_requests_total[1h]))
  - name: error-ratio-6h
    expr: |
      sum by (service) (rate(http_requests_total{code="500"}[6h]))
        / sum by (service) (rate(http_requests_total[6h]))
  - name: error-ratio-3d
    expr: |
      sum by (service) (rate(http_requests_total{code="500"}[3d]))
        / sum by (service) (rate(http_requests_total[3d]))

  # Quantiles that tolerate some error can read one sketch.
  - name: checkout-p99
    expr: quantile_over_time(0.99, checkout_seconds[1h])
    accuracy: {epsilon: 0.01, delta: 0.01}
    max_latency: 100ms
  - name: checkout-median
    expr: quantile_over_time(0.5, checkout_seconds[1h])
    accuracy: {epsilon: 0.05, delta: 0.01}

  - name: queue-peak-1d
    expr: max by (queue) (max_over_time(queue_depth[1d]))
    interval: 5m
  # No statistics are given for "up", so the plan lists what it assumed.
  - name: instance-down
    expr: up == 0
