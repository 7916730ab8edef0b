# Made by benchmarks/costs.py: a fit's seconds at each number of cases, and the powers of the numbers
# of features and classes by which they grow.
base:
  n_cases: [40, 160, 640]
  n_features: 150
methods:
  channel_forest:
    seconds: [0.0069, 0.013, 0.045]
    features: 0.16
    classes: 0.19
  pca_ed:
    seconds: [0.0059, 0.0069, 0.016]
    features: 0.72
    classes: 0.11
  dtw_knn:
    seconds: [0.0077, 0.051, 0.72]
    features: 1.99
    classes: 0.01
  ssa_kernel:
    seconds: [0.008, 0.014, 0.15]
    features: 0.11
    classes: 0.0
  bag_of_systems:
    seconds: [1.5, 2.2, 6.6]
    features: 0.4
    classes: 0.0
  minirocket:
    seconds: [0.015, 0.037, 0.17]
    features: 0.83
    classes: 0.0
  multirocket_hydra:
    seconds: [0.037, 0.18, 1.0]
    features: 0.64
    classes: 0.0
  shapelets:
    seconds: [0.036, 0.092, 0.48]
    features: 0.92
    classes: 0.0
  quant:
    seconds: [0.019, 0.04, 0.19]
    features: 0.96
    classes: 0.3
