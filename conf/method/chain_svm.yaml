# A chain of RBF SVMs, each splitting off the class farthest from those left; min-max scaled and tuned.
chain_svm:
  minmax: {}
  svm: {strategy: chain, C: tune, gamma: tune}
