# LRC after the Euler map, which puts each feature on a circle.
elrc:
  minmax: {}
  euler: {alpha: 1.0}
  unit_norm: {}
  lrc: {lam: tune}
