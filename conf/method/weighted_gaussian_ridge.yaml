# Kernel ridge with a wide Gaussian kernel, on features weighted by a forest's importances.
weighted_gaussian_ridge:
  robust: {}
  kernel_ridge: {kernel: gaussian, width: 2.0, weighting: 0.5, ranker: {forest: {n_estimators: 75}}}
