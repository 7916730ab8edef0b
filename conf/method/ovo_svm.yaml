# An RBF SVM for each pair of classes, deciding by vote; min-max scaled and tuned.
ovo_svm:
  minmax: {}
  svm: {strategy: ovo, C: tune, gamma: tune}
