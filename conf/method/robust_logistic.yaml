# Logistic regression on features whose tails are drawn in, with C tuned by log loss.
robust_logistic:
  robust: {}
  logistic: {C: tune}
  tune_by: log_loss
