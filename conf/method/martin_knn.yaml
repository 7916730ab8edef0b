# One linear dynamical system for each whole series, and the nearest neighbour under the Martin distance.
martin_knn:
  lds: {order: tune}
  knn: {k: 1, distance: martin}
