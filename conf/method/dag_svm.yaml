# An RBF SVM for each pair of classes, each duel ruling one class out; min-max scaled and tuned.
dag_svm:
  minmax: {}
  svm: {strategy: dag, C: tune, gamma: tune}
