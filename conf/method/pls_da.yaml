# PLS-DA on standardised features, with the number of components tuned.
pls_da:
  standard: {}
  pls_da: {n_components: tune}
