# A compiled forest of 300 extremely randomised trees, each grown on four fifths of the cases.
forest:
  forest: {n_estimators: 300, max_features: 0.5, subsample: 0.8}
