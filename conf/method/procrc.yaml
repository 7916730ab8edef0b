# Probabilistic CRC (ProCRC): ridge codes that each class alone should also explain.
procrc:
  minmax: {}
  unit_norm: {}
  procrc: {lam: tune}
