# Ridge regression on 10,000 features of fixed convolutions.
minirocket:
  channel_scale: {}
  minirocket: {}
