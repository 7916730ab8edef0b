# SRC on rows of unit length, with the features left in their own units.
src_unscaled:
  unit_norm: {}
  src: {lam: 0.001}
