# Every key that version 2 added. Later versions must still read this file as it is.
version: 2
metrics:
  checkout_seconds:
    series: 120
    partial: true
    sample_interval: 15s
    sparsest_interval: 2m
    native_histograms: true
    buckets: 40
    selectors:
      - {match: '{region="eu",job=~"a.*"}', window: 1h, series: 0, samples: 0}
      - {series: 120, groups: [{by: [region, job], series: 12}, {without: [job], series: 60}]}
  checkout:p99:
    history: 6h
    other_writers: false
  basket_bytes:
    absent: true
    other_writers: true
