# NRC after the spherical map, which puts each feature on a sphere.
snrc:
  minmax: {}
  spherical: {alpha: 1.0, beta: 1.0}
  unit_norm: {}
  nrc: {lam: 0.0}
