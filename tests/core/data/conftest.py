import numpy as np
import pandas as pd
import pytest

from classlab.data import load


@pytest.fixture
def read(tmp_path):
    """Loads text as a CSV file whose labels are in the column `kind`."""

    def run(text, **spec):
        path = tmp_path / "data.csv"
        path.write_text(text, encoding="utf-8")
        return load("data", {"path": path, "target": "kind"} | spec)

    return run


@pytest.fixture
def read_column(read):
    """Loads these cells as the column `x`, beside a column of numbers."""

    def run(cells, **spec):
        rows = (f'"{cell}";{i * 7 % 11};{"ab"[i % 2]}\n' for i, cell in enumerate(cells))
        return read("x;other;kind\n" + "".join(rows), **spec)

    return run


@pytest.fixture
def trees():
    """Noise, with 20 cases of each of 3 classes."""
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)).round(3), columns=["a", "b", "c"])
    return frame.assign(kind=["oak", "ash", "elm"] * 20)


@pytest.fixture
def said():
    """The audit's sentences, or those of one level, as one text."""
    return lambda data, level=None: " ".join(n.text for n in data.notes if level in (None, n.level))
