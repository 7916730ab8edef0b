"""A user's file, arrays or a shipped name -> an audited `Dataset`. File formats belong to readers."""

from classlab.data.loading import NewCases, load, read_new

__all__ = ["NewCases", "load", "read_new"]
