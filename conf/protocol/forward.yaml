# Stretches of time, each tested after training on its past alone.
kind: forward
folds: 5
gap: null  # times to skip; by default a fiftieth of them all
