kind: holdout
train_fraction: 0.8
repeats: 20
