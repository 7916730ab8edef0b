# Non-negative representation (NRC): least-squares codes with no negative coefficient.
nrc:
  minmax: {}
  unit_norm: {}
  nrc: {lam: 0.0}
