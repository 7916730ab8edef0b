# Repeated stratified splits into a training and a test part.
kind: holdout
train_fraction: 0.8
repeats: 20
