# CRC after the spherical map, which puts each feature on a sphere.
scrc:
  minmax: {}
  spherical: {alpha: 1.0, beta: 1.0}
  unit_norm: {}
  crc: {lam: tune}
