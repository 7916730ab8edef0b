# MiniRocket convolutions with ridge regression; needs classlab[aeon].
minirocket:
  channel_scale: {}
  minirocket: {}
