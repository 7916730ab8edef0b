# The methods that a table gets when none is named, in order of worth. One is left out, for cost, past any
# of its limits.
majority: {}
forest: {}
shrunk_lda: {}
kernel_ridge: {}
robust_logistic: {}
boosting: {n_features: 10000, n_classes: 30}
gaussian_ridge: {}
stumps: {n_features: 2000, n_classes: 30}
ensemble: {members: [forest, shrunk_lda, kernel_ridge, robust_logistic, boosting, gaussian_ridge, stumps]}
