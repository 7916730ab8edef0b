# Series: kernel ridge on KL divergences in the stationary and the other sources, phases and dynamics.
ssa_kernel:
  ssa_kernel: {}
