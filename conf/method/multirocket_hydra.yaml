# Ridge regression on four poolings of fixed convolutions, and on contests between random ones.
multirocket_hydra:
  channel_scale: {}
  multirocket_hydra: {}
