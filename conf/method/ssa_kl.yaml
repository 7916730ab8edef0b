# Series: each class's own stationary sources, and the class nearest in KL divergence (Zhou and Yu, 2016).
ssa_kl:
  ssa_kl: {n_stationary: tune}
