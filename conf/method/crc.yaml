# Collaborative representation (CRC): ridge codes over all training cases.
crc:
  minmax: {}
  unit_norm: {}
  crc: {lam: tune}
