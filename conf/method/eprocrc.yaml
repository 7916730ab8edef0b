# ProCRC after the Euler map, which puts each feature on a circle.
eprocrc:
  minmax: {}
  euler: {alpha: 1.0}
  unit_norm: {}
  procrc: {lam: tune}
