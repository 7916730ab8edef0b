# Linear discriminant analysis, with the shrinkage tuned.
lda:
  lda: {shrinkage: tune}
