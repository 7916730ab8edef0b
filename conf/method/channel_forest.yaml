# A compiled forest on statistics of each channel: `channel_stats`, many times faster.
channel_forest:
  channel_stats: {}
  forest: {n_estimators: 300, subsample: 0.8}
