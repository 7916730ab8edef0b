# Kernel ridge on weighted features, with the kernel and its width tuned by log loss.
tuned_kernel_ridge:
  robust: {}
  kernel_ridge: {kernel: tune, width: {tune: [4.0, 1.0, 0.25]}, ranker: {forest: {n_estimators: 75}}}
  tune_by: log_loss
