import importlib
import sys

import numpy as np
import pytest

import classlab
from classlab.checks import check
from classlab.contract import Shape, facts_of


def test_without_aeon_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "aeon.classification.convolution_based", None)
    monkeypatch.delitem(sys.modules, "classlab_baselines.minirocket", raising=False)
    with pytest.raises(classlab.UserError, match=r"pip install 'classlab\[aeon\]'"):
        classlab.create("minirocket")


@pytest.mark.skipif(not importlib.util.find_spec("aeon"), reason="needs classlab[aeon]")
def test_it_tells_fast_waves_from_slow_ones():
    rng = np.random.default_rng(0)
    y = np.array(["slow", "fast"] * 15)
    X = np.sin(np.where(y == "fast", 1.5, 0.3)[:, None, None] * np.arange(40) + rng.uniform(0, 6, (30, 2, 1)))
    model = classlab.create("minirocket", n_kernels=168, random_state=0)
    assert facts_of(model).takes == "series"
    assert model.refusal(Shape.of(X, 2)) is None
    assert "equally long" in model.refusal(Shape.of([X[0], X[1, :, :20]], 2))
    assert model.fit(X[:20], y[:20]).score(X[20:], y[20:]) == 1


def test_it_conforms_and_so_can_be_saved():
    pytest.importorskip("aeon", reason="needs classlab[aeon]")
    check("minirocket")
