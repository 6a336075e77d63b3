groups:
  - name: shop
    interval: 30s
    rules:
      - record: job:orders:rate5m
        expr: sum by (job) (rate(orders_total[5m]))
      - alert: FewOrders
        expr: |
          sum(rate(orders_total{region="Zürich"}[1h]))
            < 0.5
        for: 10m
        labels:
          severity: page
  - name: hosts
    rules:
      - alert: Down
        expr: up == 0
