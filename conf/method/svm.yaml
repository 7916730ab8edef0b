# An RBF support vector machine on standardised features, with C and gamma tuned.
svm:
  standard: {}
  svm: {C: tune, gamma: tune}
