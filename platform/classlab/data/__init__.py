"""A user's file, arrays or a shipped name -> an audited `Dataset`. File formats belong to readers."""

from classlab.data.loading import load

__all__ = ["load"]
