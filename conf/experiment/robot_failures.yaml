# @package _global_
# Stationary subspaces with KL against PCA-ED, DTW and channel statistics, on a robot's forces and torques.
defaults:
  - /claims: ssa_paper
  - override /dataset: [lp1, lp2, lp3, lp4, lp5]
  - override /method: [ssa_kl, ssa_kl_knn, ssa_kernel, pca_ed, dtw_knn, channel_stats]
  - override /protocol: cv
metric: accuracy
protocol: {folds: 3, repeats: 10}
