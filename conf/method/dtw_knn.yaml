# The nearest neighbour under dynamic time warping.
dtw_knn:
  knn: {k: 1, distance: {dtw: {window: 1.0}}}
