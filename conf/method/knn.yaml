# Nearest neighbours on standardised features, with k and the weighting tuned.
knn:
  standard: {}
  knn: {k: tune, weights: tune, distance: euclidean}
