# CRC on rows of unit length, with the features left in their own units.
crc_unscaled:
  unit_norm: {}
  crc: {lam: tune}
