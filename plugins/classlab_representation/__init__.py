"""Polar maps, and classifiers that represent a case by the training cases."""
