# Repeated stratified cross-validation.
kind: cv
folds: 5
repeats: 2
