# Kernel ridge with a Gaussian kernel, on features of equal weight.
gaussian_ridge:
  robust: {}
  kernel_ridge: {kernel: gaussian, width: 1.0, weighting: 0}
