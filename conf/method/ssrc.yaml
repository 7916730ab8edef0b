# SRC after the spherical map, which puts each feature on a sphere.
ssrc:
  minmax: {}
  spherical: {alpha: 1.0, beta: 1.0}
  unit_norm: {}
  src: {lam: 0.001}
