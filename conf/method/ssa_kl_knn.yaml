# Series: stationary sources shared by all classes, then the nearest neighbour in symmetric KL divergence.
ssa_kl_knn:
  ssa: {n_stationary: tune}
  gaussian: {ridge: tune}
  knn: {k: 1, distance: {kl: {symmetric: true}}}
