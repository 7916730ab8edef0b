# Linear regression classification (LRC): a ridge code from each class alone.
lrc:
  minmax: {}
  unit_norm: {}
  lrc: {lam: tune}
