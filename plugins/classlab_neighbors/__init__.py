"""Nearest neighbours, and the distances between table rows and between series."""
