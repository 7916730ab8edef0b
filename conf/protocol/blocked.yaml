# Stretches of time, each tested in turn, with a gap between the sides.
kind: blocked
folds: 5
gap: null  # times to skip; by default a fiftieth of them all
