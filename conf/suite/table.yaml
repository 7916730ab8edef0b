# The methods that a table gets when none is named. One is left out, for cost, past any of its limits.
majority: {}
lda: {}
logistic: {}
knn: {n_cases: 20000}
scrc: {n_cases: 10000}
svm: {n_cases: 10000}
extra_trees: {}
gradient_boosting: {n_features: 500, n_classes: 12}
ensemble: {members: [lda, logistic, knn, scrc, svm, extra_trees, gradient_boosting]}
