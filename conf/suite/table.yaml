# The methods that a table gets when none is named, in order of worth. One is left out, for cost, past any
# of its limits. An extra runs only where `budget` leaves time for it.
majority: {}
forest: {}
shrunk_lda: {}
kernel_ridge: {}
robust_logistic: {n_cases: 30000}
boosting: {n_features: 10000, n_classes: 30}
gaussian_ridge: {}
stumps: {n_features: 2000, n_classes: 30}
ensemble: {members: [forest, shrunk_lda, kernel_ridge, robust_logistic, boosting, gaussian_ridge, stumps]}
tabicl: {extra: true, needs: tabicl, n_cases: 10000, steps: {TabICLClassifier: {}}}
tabpfn: {extra: true, needs: tabpfn, n_cases: 10000, n_features: 500, n_classes: 10, steps: {TabPFNClassifier: {}}}
slow_boosting: {extra: true, n_features: 10000, n_classes: 30}
weighted_gaussian_ridge: {extra: true}
robust_svm: {extra: true, n_cases: 10000}
knn: {extra: true, n_cases: 20000}
scrc: {extra: true, n_cases: 10000}
