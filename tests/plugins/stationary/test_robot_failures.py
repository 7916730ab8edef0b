import numpy as np
import pytest
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

import classlab

SETS = ("lp1", "lp2", "lp3", "lp4", "lp5")


@pytest.mark.filterwarnings("ignore:The least populated class")
@pytest.mark.parametrize(
    ("method", "reference"), [("ssa_kl", 74.2), ("ssa_kl_knn", 75.1), ("dtw_knn", 75.1), ("pca_ed", 72.1)]
)
def test_mean_accuracies_match_plain_numpy_versions(method, reference):
    """The references come from plain stratified folds, which may part a case from its copy."""
    folds = RepeatedStratifiedKFold(n_splits=3, n_repeats=5, random_state=0)
    scores = [
        cross_val_score(classlab.method(method), data.X, data.y, cv=folds)
        for data in map(classlab.load, SETS)
    ]
    assert 100 * np.mean(scores) == pytest.approx(reference, abs=2)
