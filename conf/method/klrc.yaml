# LRC with an RBF kernel.
klrc:
  minmax: {}
  lrc: {kernel: rbf, lam: tune}
