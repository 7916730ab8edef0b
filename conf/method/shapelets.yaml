# Ridge regression on the distances to 10,000 pieces of the training series.
shapelets:
  channel_scale: {}
  shapelets: {}
