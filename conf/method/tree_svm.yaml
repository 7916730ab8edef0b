# A binary tree of RBF SVMs, each splitting its classes into two similar groups; min-max scaled and tuned.
tree_svm:
  minmax: {}
  svm: {strategy: tree, C: tune, gamma: tune}
