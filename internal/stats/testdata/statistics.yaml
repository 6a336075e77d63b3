# Statistics from "planselect stats". Pass this file beside the rules and dashboards.
version: 2
metrics:
  checkout_seconds:
    series: 8
    native_histograms: true
  orders_total:
    series: 1200
    sample_interval: 30s
    labels: {job: 3, region: 4}
# Not found: "refunds_total"
# Not measured in full: "checkout_seconds"
