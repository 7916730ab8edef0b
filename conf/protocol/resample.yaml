# The archives' protocol: the data's own split, then draws of the same sizes, class by class.
kind: resample
repeats: 30
