# PCA over the channels to 90% of the variance, then the Euclidean nearest neighbour.
pca_ed:
  channel_pca: {n_components: 0.9}
  flatten: {}
  knn: {k: 1, distance: euclidean}
