# CRC with an RBF kernel.
kcrc:
  minmax: {}
  crc: {kernel: rbf, lam: tune}
