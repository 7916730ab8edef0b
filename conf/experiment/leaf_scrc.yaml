# @package _global_
# What the Euler and spherical maps add to CRC, on 30 species of leaves.
defaults:
  - override /dataset: [leaf]
  - override /method: [crc, ecrc, scrc]
  - override /protocol: holdout
metric: accuracy
protocol: {train_fraction: 0.8, repeats: 20}
