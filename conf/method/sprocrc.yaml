# ProCRC after the spherical map, which puts each feature on a sphere.
sprocrc:
  minmax: {}
  spherical: {alpha: 1.0, beta: 1.0}
  unit_norm: {}
  procrc: {lam: tune}
