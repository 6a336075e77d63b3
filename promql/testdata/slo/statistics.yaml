# Statistics from "planselect stats". Pass this file beside the rules and dashboards.
version: 2
metrics:
  http_request_duration_seconds_bucket:
    series: 264
    sample_interval: 30s
    sparsest_interval: 30s
    labels: {job: 2, le: 11, route: 4}
    selectors:
      - {match: '{job="api",le="1"}', series: 16}
      - {match: '{job="api"}', series: 176}
      - {series: 264}
      - {match: '{job="api",le="1"}', window: 5m, series: 16, samples: 160, groups: [{by: [], series: 1}]}
      - {match: '{job="api"}', window: 5m, series: 176, samples: 1760, groups: [{by: [le, route], series: 44}, {by: [route], series: 4}, {by: [le], series: 11}]}
      - {window: 5m, series: 264, samples: 2640, groups: [{by: [job, le, route], series: 88}, {by: [job, le], series: 22}]}
      - {match: '{job="api",le="1"}', window: 30m, series: 16, samples: 960, groups: [{by: [], series: 1}]}
      - {match: '{job="api",le="1"}', window: 1h, series: 16, samples: 1920, groups: [{by: [], series: 1}]}
      - {match: '{job="api",le="1"}', window: 2h, series: 20, samples: 3840, groups: [{by: [], series: 1}]}
      - {match: '{job="api",le="1"}', window: 6h, series: 28, samples: 11500, groups: [{by: [], series: 1}]}
      - {match: '{job="api"}', window: 6h5m, series: 308, samples: 128000, groups: [{by: [le, route], series: 44}, {by: [route], series: 4}]}
      - {match: '{job="api",le="1"}', window: 1d, series: 48, samples: 46100, groups: [{by: [], series: 1}]}
      - {match: '{job="api",le="1"}', window: 3d, series: 96, samples: 138000, groups: [{by: [], series: 1}]}
  http_request_duration_seconds_count:
    series: 24
    sample_interval: 30s
    sparsest_interval: 30s
    labels: {job: 2}
    selectors:
      - {match: '{job="api"}', series: 16}
      - {match: '{job="api"}', window: 5m, series: 16, samples: 160, groups: [{by: [], series: 1}]}
      - {match: '{job="api"}', window: 30m, series: 16, samples: 960, groups: [{by: [], series: 1}]}
      - {match: '{job="api"}', window: 1h, series: 16, samples: 1920, groups: [{by: [], series: 1}]}
      - {match: '{job="api"}', window: 2h, series: 20, samples: 3840, groups: [{by: [], series: 1}]}
      - {match: '{job="api"}', window: 6h, series: 28, samples: 11500, groups: [{by: [], series: 1}]}
      - {match: '{job="api"}', window: 1d, series: 48, samples: 46100, groups: [{by: [], series: 1}]}
      - {match: '{job="api"}', window: 3d, series: 96, samples: 138000, groups: [{by: [], series: 1}]}
  http_requests_total:
    series: 120
    sample_interval: 30s
    sparsest_interval: 30s
    labels: {code: 6, job: 2, pod: 36, route: 4}
    selectors:
      - {match: '{job="api"}', series: 80}
      - {match: '{code=~"5..",job="api"}', series: 8}
      - {series: 120}
      - {match: '{code=~"5.."}', series: 12}
      - {match: '{job="api"}', window: 1m, series: 80, samples: 160, groups: [{by: [code, pod, route], series: 80}, {by: [route], series: 4}, {by: [code], series: 6}, {by: [pod], series: 4}, {by: [code, route], series: 20}, {by: [pod, route], series: 16}, {by: [code, pod], series: 24}]}
      - {window: 1m, series: 120, samples: 240, groups: [{by: [code, job, pod, route], series: 120}, {by: [job, route], series: 8}, {by: [code, job], series: 12}, {by: [job, pod], series: 6}, {by: [code, job, route], series: 40}, {by: [job, pod, route], series: 24}, {by: [code, job, pod], series: 36}]}
      - {match: '{code=~"5..",job="api"}', window: 5m, series: 8, samples: 80, groups: [{by: [], series: 1}]}
      - {match: '{job="api"}', window: 5m, series: 80, samples: 800, groups: [{by: [code], series: 6}, {by: [], series: 1}]}
      - {window: 5m, series: 120, samples: 1200, groups: [{by: [code, job, route], series: 40}, {by: [job, route], series: 8}, {by: [job], series: 2}, {by: [code, job], series: 12}]}
      - {match: '{code=~"5.."}', window: 5m, series: 12, samples: 120, groups: [{by: [job], series: 2}]}
      - {match: '{code=~"5..",job="api"}', window: 30m, series: 8, samples: 480, groups: [{by: [], series: 1}]}
      - {match: '{job="api"}', window: 30m, series: 80, samples: 4800, groups: [{by: [code], series: 6}, {by: [], series: 1}]}
      - {match: '{code=~"5..",job="api"}', window: 1h, series: 8, samples: 960, groups: [{by: [], series: 1}]}
      - {match: '{job="api"}', window: 1h, series: 80, samples: 9600, groups: [{by: [code], series: 6}, {by: [], series: 1}]}
      - {match: '{code=~"5.."}', window: 1h, series: 12, samples: 1440, groups: [{by: [job], series: 2}]}
      - {window: 1h, series: 120, samples: 14400, groups: [{by: [code, job], series: 12}, {by: [job], series: 2}]}
      - {match: '{code=~"5..",job="api"}', window: 2h, series: 10, samples: 1920, groups: [{by: [], series: 1}]}
      - {match: '{job="api"}', window: 2h, series: 100, samples: 19200, groups: [{by: [code], series: 6}, {by: [], series: 1}]}
      - {match: '{code=~"5..",job="api"}', window: 6h, series: 14, samples: 5760, groups: [{by: [], series: 1}]}
      - {match: '{job="api"}', window: 6h, series: 140, samples: 57600, groups: [{by: [code], series: 6}, {by: [], series: 1}]}
      - {match: '{job="api"}', window: 6h1m, series: 140, samples: 57800, groups: [{by: [code, pod, route], series: 140}, {by: [route], series: 4}, {by: [code], series: 6}, {by: [pod], series: 7}, {by: [code, route], series: 20}, {by: [pod, route], series: 28}, {by: [code, pod], series: 42}]}
      - {match: '{code=~"5..",job="api"}', window: 7h, series: 14, samples: 6720, groups: [{by: [], series: 1}]}
      - {match: '{job="api"}', window: 7h, series: 140, samples: 67200, groups: [{by: [code], series: 6}, {by: [], series: 1}]}
      - {match: '{code=~"5..",job="api"}', window: 1d, series: 24, samples: 23000, groups: [{by: [], series: 1}]}
      - {match: '{job="api"}', window: 1d, series: 240, samples: 230000, groups: [{by: [code], series: 6}, {by: [], series: 1}]}
      - {match: '{code=~"5.."}', window: 1d, series: 32, samples: 34600, groups: [{by: [job], series: 2}]}
      - {window: 1d, series: 320, samples: 346000, groups: [{by: [code, job], series: 12}, {by: [job], series: 2}]}
      - {match: '{code=~"5..",job="api"}', window: 1d6h, series: 24, samples: 28800, groups: [{by: [], series: 1}]}
      - {match: '{job="api"}', window: 1d6h, series: 240, samples: 288000, groups: [{by: [code], series: 6}, {by: [], series: 1}]}
      - {match: '{code=~"5..",job="api"}', window: 3d, series: 48, samples: 69100, groups: [{by: [], series: 1}]}
      - {match: '{job="api"}', window: 3d, series: 480, samples: 691000, groups: [{by: [code], series: 6}, {by: [], series: 1}]}
  job:req:rate5m:
    series: 2
    sample_interval: 30s
    sparsest_interval: 30s
    history: 3d1h
    other_writers: false
  job_route:req:rate5m:
    series: 8
    sample_interval: 30s
    sparsest_interval: 30s
    history: 3d1h
    other_writers: false
  route:latency:p50:
    series: 4
    sample_interval: 30s
    sparsest_interval: 30s
    history: 3d1h
    other_writers: false
  route:latency:p90:
    series: 4
    sample_interval: 30s
    sparsest_interval: 30s
    history: 3d1h
    other_writers: false
  route:latency:p99:
    series: 4
    sample_interval: 30s
    sparsest_interval: 30s
    history: 3d1h
    other_writers: false
  slo:errors:ratio_rate1d:
    series: 1
    sample_interval: 30s
    sparsest_interval: 30s
    history: 7h
    other_writers: false
    selectors:
      - {series: 1}
  slo:errors:ratio_rate1h:
    series: 1
    sample_interval: 30s
    sparsest_interval: 30s
    history: 7h
    other_writers: false
    selectors:
      - {series: 1}
  slo:errors:ratio_rate2h:
    series: 1
    sample_interval: 30s
    sparsest_interval: 30s
    history: 7h
    other_writers: false
    selectors:
      - {series: 1}
  slo:errors:ratio_rate3d:
    series: 1
    sample_interval: 30s
    sparsest_interval: 30s
    history: 7h
    other_writers: false
    selectors:
      - {series: 1}
  slo:errors:ratio_rate5m:
    series: 1
    sample_interval: 30s
    sparsest_interval: 30s
    history: 3d1h
    other_writers: false
    selectors:
      - {series: 1}
  slo:errors:ratio_rate6h:
    series: 1
    sample_interval: 30s
    sparsest_interval: 30s
    history: 7h
    other_writers: false
    selectors:
      - {series: 1}
  slo:errors:ratio_rate30m:
    series: 1
    sample_interval: 30s
    sparsest_interval: 30s
    history: 7h
    other_writers: false
    selectors:
      - {series: 1}
  slo:slow:ratio_rate1d:
    series: 1
    sample_interval: 30s
    sparsest_interval: 30s
    history: 7h
    other_writers: false
    selectors:
      - {series: 1}
  slo:slow:ratio_rate1h:
    series: 1
    sample_interval: 30s
    sparsest_interval: 30s
    history: 7h
    other_writers: false
    selectors:
      - {series: 1}
  slo:slow:ratio_rate2h:
    series: 1
    sample_interval: 30s
    sparsest_interval: 30s
    history: 7h
    other_writers: false
    selectors:
      - {series: 1}
  slo:slow:ratio_rate3d:
    series: 1
    sample_interval: 30s
    sparsest_interval: 30s
    history: 7h
    other_writers: false
    selectors:
      - {series: 1}
  slo:slow:ratio_rate5m:
    series: 1
    sample_interval: 30s
    sparsest_interval: 30s
    history: 3d1h
    other_writers: false
    selectors:
      - {series: 1}
  slo:slow:ratio_rate6h:
    series: 1
    sample_interval: 30s
    sparsest_interval: 30s
    history: 7h
    other_writers: false
    selectors:
      - {series: 1}
  slo:slow:ratio_rate30m:
    series: 1
    sample_interval: 30s
    sparsest_interval: 30s
    history: 7h
    other_writers: false
    selectors:
      - {series: 1}
