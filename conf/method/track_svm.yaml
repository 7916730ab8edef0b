# Track reports to groups: circular and categorical features, then the tuned chain of RBF SVMs.
track_svm:
  track_features: {}
  svm: {strategy: chain, C: tune, gamma: tune}
