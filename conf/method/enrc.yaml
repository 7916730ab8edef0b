# NRC after the Euler map, which puts each feature on a circle.
enrc:
  minmax: {}
  euler: {alpha: 1.0}
  unit_norm: {}
  nrc: {lam: 0.0}
