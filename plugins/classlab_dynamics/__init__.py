"""Linear dynamical systems, the Martin distance between them, and codebooks of windows."""
