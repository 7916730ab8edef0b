# SRC after the Euler map, which puts each feature on a circle.
esrc:
  minmax: {}
  euler: {alpha: 1.0}
  unit_norm: {}
  src: {lam: 0.001}
