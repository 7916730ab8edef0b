# Compiled gradient-boosted trees of depth 6, which find their own number of rounds.
boosting:
  boosting: {max_depth: 6, l2: 0.3, max_features: 0.3, subsample: 0.9}
