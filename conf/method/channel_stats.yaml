# Extra trees on statistics of each channel.
channel_stats:
  channel_stats: {}
  extra_trees: {n_estimators: 300}
