# Statistics from "planselect stats". Pass this file beside the rules and dashboards.
version: 2
metrics:
  checkout_seconds:
    partial: true
    series: 8
    native_histograms: true
    buckets: 40
  job:orders:rate:
    series: 3
    history: 6h
    other_writers: false
  orders_total:
    series: 1200
    sample_interval: 30s
    sparsest_interval: 2m
    labels: {job: 3, region: 4}
    selectors:
      - {series: 1200, groups: [{without: [pod], series: 12}]}
      - {match: '{job="api"}', window: 1h, series: 0, samples: 0, groups: [{by: [], series: 0}]}
  refunds_total:
    absent: true
# Too much for the server: "orders_total[30d]"
