# @package _global_
# The order that Zhou and Yu report on the robot failures: SSA-KL, then PCA-ED, then DTW.
claims:
  - &first
    method: ssa_kl
    beats: [pca_ed, dtw_knn]
    dataset: [lp1, lp2, lp3, lp4, lp5]
    source: Zhou and Yu (2016), doi:10.15926/j.cnki.issn1672-6871.2016.06.009, table 3
  - {<<: *first, method: pca_ed, beats: dtw_knn}
