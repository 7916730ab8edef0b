import numpy as np
import pytest
from sklearn.dummy import DummyClassifier

from classlab.sources import Sources

BASE = ("method=[crc,src]", "protocol.repeats=3")


@pytest.mark.parametrize(
    ("change", "n_kept"),
    [
        ("name=other", 6),
        ("+method=lda", 6),
        ("protocol.repeats=5", 6),
        ("timeout=10", 6),
        ("trials=3", 6),
        ("method.src.src.kernel=linear", 6),
        ("method.src.src.lam=0.1", 3),
        ("metric=accuracy", 6),
        ("metric=kappa", 0),
        ("inner_folds=3", 3),
        ("seed=1", 0),
        ("protocol.train_fraction=0.5", 0),
    ],
)
def test_a_change_reruns_what_it_touches_and_no_more(planned, change, n_kept):
    assert len(set(planned(*BASE).keys()) & set(planned(*BASE, change).keys())) == n_kept


def test_one_edited_value_or_label_changes_every_key(planned):
    X, y = np.random.default_rng(0).random((30, 2)), np.arange(30) % 2
    edited, relabelled = X.copy(), y.copy()
    edited[7, 1] += 1e-9
    relabelled[[0, 1]] = 1, 0
    first, again, *others = (
        set(planned(*BASE, X=a, y=b).keys()) for a, b in [(X, y), (X, y), (edited, y), (X, relabelled)]
    )
    assert first == again
    assert not first & set.union(*others)


def test_a_class_from_a_notebook_is_never_served_from_the_record(planned):
    class Mine(DummyClassifier):
        pass

    study = {"dataset": "wine", "method": {"mine": Mine(), "theirs": DummyClassifier()}}
    assert len(set(planned(study).keys()) & set(planned(study).keys())) == len(planned(study).keys()) // 2


def test_a_component_that_a_plugin_makes_by_name_is_part_of_its_key():
    assert "classlab_ridge" in Sources().fingerprints(["classlab_series"])
