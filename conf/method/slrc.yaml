# LRC after the spherical map, which puts each feature on a sphere.
slrc:
  minmax: {}
  spherical: {alpha: 1.0, beta: 1.0}
  unit_norm: {}
  lrc: {lam: tune}
