# Gradient-boosted trees, with leaves small enough for small data.
gradient_boosting:
  gradient_boosting: {min_samples_leaf: 5, max_features: 0.3, early_stopping: false}
