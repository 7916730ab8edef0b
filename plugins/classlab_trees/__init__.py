"""Forests and boosted trees, whose fitted state is plain arrays."""
