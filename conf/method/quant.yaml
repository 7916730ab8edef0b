# Extra trees on quantiles of intervals.
quant:
  quant_features: {}
  forest: {n_estimators: 300, criterion: entropy, max_features: 0.1, subsample: 0.8}
