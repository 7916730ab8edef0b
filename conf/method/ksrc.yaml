# SRC with an RBF kernel.
ksrc:
  minmax: {}
  src: {kernel: rbf, lam: 0.001}
