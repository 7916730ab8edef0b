# @package _global_
# Bag of systems against DTW and channel statistics on iCub grasps, and accuracy against codebook size.
defaults:
  - override /dataset: [icub]
  - override /method: [bag_of_systems, dtw_knn, channel_stats]
  - override /protocol: cv
metric: accuracy
protocol: {folds: 5, repeats: 4}
method:
  untuned_bag:
    codebook: {window: 8, stride: 2, describe: {lds: {order: 2}}, distance: martin, n_words: 64}
    svm: {kernel: chi2, C: 10, gamma: 1.0}
sweep:
  method.untuned_bag.codebook.n_words: [8, 16, 32, 64, 128, 256]
