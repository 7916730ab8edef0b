import numpy as np
import pytest
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

import classlab

AWKWARD = {
    "plain": lambda hums: hums(),
    "one channel": lambda hums: hums(n_channels=1),
    "shorter than the window": lambda hums: hums(lengths=(6, 7, 5)),
    "a constant channel": lambda hums: (hums()[0] * np.array([[1], [1], [0]]) + 0.5, hums()[1]),
    "constant windows": lambda hums: (hums()[0] * (np.arange(40) > 12), hums()[1]),
    "unstable": lambda hums: (hums()[0] * 1.3 ** np.arange(40), hums()[1]),
    "tiny": lambda hums: (hums()[0] * 1e-6, hums()[1]),
    "huge": lambda hums: (hums()[0] * 1e6, hums()[1]),
}


@pytest.mark.parametrize("method", ["bag_of_systems", "martin_knn"])
@pytest.mark.parametrize("data", AWKWARD)
def test_the_shipped_methods_tell_dynamics_apart(hums, method, data):
    X, y = AWKWARD[data](hums)
    model = classlab.method(method).fit(X[:16], y[:16])
    assert model.predict(X[16:]).tolist() == y[16:].tolist()


@pytest.mark.usefixtures("data_folder")
@pytest.mark.parametrize(
    ("name", "window", "stride", "order", "n_words", "reference"),
    [("icub", 8, 2, 2, 64, 0.92), ("basic_motions", 20, 5, 3, 32, 0.975)],
)
def test_reference_accuracies(name, window, stride, order, n_words, reference):
    data = classlab.load(name)
    describe = {"lds": {"order": order}}
    pipeline = make_pipeline(
        classlab.create("codebook", window=window, stride=stride, describe=describe, n_words=n_words),
        classlab.create("svm", kernel="chi2", C=10, gamma=1.0),
    )
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    assert np.mean(cross_val_score(pipeline, data.X, data.y, cv=folds)) >= reference - 0.02
