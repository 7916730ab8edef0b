# Linear discriminant analysis, with the shrinkage tuned by log loss.
shrunk_lda:
  lda: {shrinkage: tune}
  tune_by: log_loss
