# Extra trees on statistics of each channel.
channel_stats:
  channel_stats: {}
  forest: {n_estimators: 300, subsample: 0.8}
