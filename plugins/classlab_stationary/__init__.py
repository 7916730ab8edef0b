"""Series as Gaussians, the KL divergence between them, and stationary subspace analysis."""
