"""Readers: a file, a folder or a simulation -> cases."""


class Reader:
    """A data format."""
