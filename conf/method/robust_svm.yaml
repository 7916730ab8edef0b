# An RBF support vector machine on features whose tails are drawn in, tuned by log loss.
robust_svm:
  robust: {}
  svm: {C: tune, gamma: tune}
  tune_by: log_loss
