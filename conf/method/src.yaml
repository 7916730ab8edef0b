# Sparse representation (SRC): lasso codes over all training cases.
src:
  minmax: {}
  unit_norm: {}
  src: {lam: 0.001}
