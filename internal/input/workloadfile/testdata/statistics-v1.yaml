# Statistics from "planselect stats". Pass this file beside the rules and dashboards.
version: 1
metrics:
  orders_total:
    series: 1200
    sample_interval: 30s
    labels: {job: 3}
# Not found: "refunds_total"
# Not measured in full: "orders_total"
