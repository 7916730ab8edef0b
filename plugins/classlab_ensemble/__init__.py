"""Blends of other methods."""
