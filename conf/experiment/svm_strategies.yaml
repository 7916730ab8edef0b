# @package _global_
# Five ways to build a multi-class SVM: accuracy, machines, support vectors and time.
defaults:
  - override /dataset: [leaf, glass, forest, segment]
  - override /method: [chain_svm, tree_svm, dag_svm, ovo_svm, ovr_svm]
  - override /protocol: holdout
metric: accuracy
protocol: {train_fraction: 0.8, repeats: 10}
