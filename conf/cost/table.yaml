# Made by benchmarks/costs.py: a fit's seconds at each number of cases, and the powers of the numbers
# of features and classes by which they grow.
base:
  n_cases: [100, 800, 4000]
  n_features: 15
methods:
  forest:
    seconds: [0.012, 0.05, 0.23]
    features: 0.11
    classes: 0.24
  shrunk_lda:
    seconds: [0.0086, 0.016, 0.041]
    features: 0.17
    classes: 0.14
  kernel_ridge:
    seconds: [0.026, 0.11, 1.6]
    features: 0.63
    classes: 0.0
  robust_logistic:
    seconds: [0.025, 0.037, 0.15]
    features: 0.56
    classes: 0.52
  boosting:
    seconds: [0.0097, 0.027, 0.15]
    features: 1.17
    classes: 0.86
  gaussian_ridge:
    seconds: [0.0063, 0.065, 1.6]
    features: 0.02
    classes: 0.0
  stumps:
    seconds: [0.007, 0.016, 0.099]
    features: 1.11
    classes: 0.45
  tabicl:
    seconds: &id001 [4.0, 30.0, 400.0]
    features: 0.7
    classes: 0.0
  tabpfn:
    seconds: *id001
    features: 0.7
    classes: 0.0
  slow_boosting:
    seconds: [0.01, 0.031, 0.34]
    features: 1.65
    classes: 0.78
  weighted_gaussian_ridge:
    seconds: [0.029, 0.073, 1.7]
    features: 0.79
    classes: 0.08
  robust_svm:
    seconds: [0.046, 1.3, 7.5]
    features: 0.0
    classes: 0.28
  knn:
    seconds: [0.015, 0.029, 0.12]
    features: 0.22
    classes: 0.06
  scrc:
    seconds: [0.012, 0.019, 0.042]
    features: 1.33
    classes: 0.4
