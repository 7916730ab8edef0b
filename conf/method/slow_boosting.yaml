# Boosted trees of depth 4, in many small steps.
slow_boosting:
  boosting: {max_depth: 4, learning_rate: 0.03, max_rounds: 2000, l2: 0.3}
