# Boosted trees of one split: a sum of one step function for each feature.
stumps:
  boosting: {max_depth: 1, learning_rate: 0.3}
