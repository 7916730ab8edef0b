# Kernel ridge with a Laplace kernel, on features weighted by a forest's importances.
kernel_ridge:
  robust: {}
  kernel_ridge: {ranker: {forest: {n_estimators: 75}}}
