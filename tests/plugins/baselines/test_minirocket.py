import importlib
import sys

import numpy as np
import pytest

from classlab.store import model_file


def test_without_aeon_the_error_says_what_to_do(monkeypatch):
    monkeypatch.setitem(sys.modules, "aeon.classification.convolution_based", None)
    monkeypatch.delitem(sys.modules, "classlab_baselines.minirocket", raising=False)
    with pytest.raises(ImportError, match=r"pip install 'classlab\[aeon\]', or fit the model again"):
        importlib.import_module("classlab_baselines.minirocket")


def test_a_model_that_holds_the_class_of_0_2_0_opens():
    pytest.importorskip("aeon", reason="needs classlab[aeon]")
    from classlab_baselines.minirocket import MiniRocket

    X = np.random.default_rng(0).normal(size=(20, 1, 40))
    model = MiniRocket(n_kernels=168, random_state=0).fit(X, np.arange(20) % 2)
    assert list(model_file.loads(model_file.dumps(model)).predict(X)) == list(model.predict(X))
