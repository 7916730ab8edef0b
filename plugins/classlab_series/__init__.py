"""Features of series from convolutions, quantiles and shapelets, and ridge regression on them."""
