# A forest of 300 extremely randomised trees.
extra_trees:
  extra_trees: {n_estimators: 300}
