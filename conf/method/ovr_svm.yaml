# An RBF SVM for each class against the rest; min-max scaled and tuned.
ovr_svm:
  minmax: {}
  svm: {strategy: ovr, C: tune, gamma: tune}
