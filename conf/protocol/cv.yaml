kind: cv
folds: 5
repeats: 2
