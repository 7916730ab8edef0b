# Histograms over a codebook of the windows' linear dynamical systems, with a chi-squared SVM.
bag_of_systems:
  codebook:
    window: tune
    describe: {lds: {order: {tune: [1, 2, 3]}}}
    distance: martin
    n_words: 64
    max_windows: 1000
  svm: {kernel: chi2, C: 10, gamma: 1.0}
