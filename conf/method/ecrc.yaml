# CRC after the Euler map, which puts each feature on a circle.
ecrc:
  minmax: {}
  euler: {alpha: 1.0}
  unit_norm: {}
  crc: {lam: tune}
