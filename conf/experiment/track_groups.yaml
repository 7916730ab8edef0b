# @package _global_
# Learns the groups of half the simulated tracks, assigns the others and draws three maps.
defaults:
  - override /dataset: [tracks]
  - override /method: [track_svm]
  - override /protocol: holdout
metric: accuracy
protocol: {train_fraction: 0.5, repeats: 10}
