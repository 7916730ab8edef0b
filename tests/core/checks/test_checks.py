import numpy as np
import pytest

import classlab
from classlab import registry
from classlab.checks import check, examine
from classlab.contract import Classifier, Distance, Facts, Transformer
from classlab_baselines.lda import LDA
from classlab_neighbors.knn import KNN

SHIPPED = {entry.name for entry in registry.entries(*registry.KINDS) if entry.provider == "classlab"}


@pytest.mark.parametrize("name", sorted(SHIPPED))
def test_every_shipped_component_conforms(name):
    check(name)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("knn", {"k": 3, "distance": "dtw"}),
        ("knn", {"distance": "kl"}),
        ("knn", {"distance": "martin"}),
        ("kl", {"symmetric": True}),
        ("codebook", {"describe": "gaussian", "distance": "kl", "n_words": 8}),
        ("crc", {"kernel": "rbf"}),
        ("svm", {"strategy": "tree"}),
        ("svm", {"strategy": "dag"}),
        ("svm", {"strategy": "ovr"}),
    ],
)
def test_so_do_other_settings(name, values):
    check(classlab.create(name, **values))


class Centre(Transformer):
    def _fit(self, X, y):
        self.mean_ = X.mean(axis=0)

    def _transform(self, X):
        return X - self.mean_


class InPlace(Centre):
    def _transform(self, X):
        X -= self.mean_
        return X


class OverTheBatch(Centre):
    def _transform(self, X):
        return X - X.mean(axis=0)


class SaysItLearnsNothing(Centre):
    facts = Facts(learns=False)

    def _transform(self, X):
        return X - getattr(self, "mean_", 0)


class Unseeded(Centre):
    def _fit(self, X, y):
        self.mean_ = np.random.default_rng().random(X.shape[1])


class Remembers(Centre):
    def _fit(self, X, y):
        self.mean_ = X.mean(axis=0) + getattr(self, "mean_", 0)


class SaysItGivesSeries(Centre):
    facts = Facts(gives="series")


class EqualLengthsOnly(Transformer):
    facts = Facts(takes="series", learns=False)

    def _transform(self, X):
        return X.mean(axis=2)


class Squared(Distance):
    facts = Facts(laws=("symmetry", "identity", "triangle"))

    def _pairwise(self, A, B):
        return ((A[:, None] - (A if B is None else B)) ** 2).sum(axis=2)


class OneWay(Distance):
    facts = Facts(laws=("symmetry",))

    def _pairwise(self, A, B):
        return (A[:, None] - (A if B is None else B)).clip(0).sum(axis=2)


class WrongPath(LDA):
    def _path_scores(self, X, y, X_new, settings):
        return super()._path_scores(X, y, X_new, settings[::-1])


class HidesADependence(KNN):
    facts = Facts(takes="series", precompute=())

    def tuning_grid(self, shape):
        return {"distance": [classlab.create("dtw", window=0.0)]}


class Contrary(LDA):
    def predict(self, X):
        return self.classes_[self.class_scores(X).argmin(axis=1)]


class Unfinished(Classifier):
    pass


class SaysItIgnoresLabels(Centre):
    facts = Facts(supervised=False)

    def _fit(self, X, y):
        self.mean_ = X[y == y[0]].mean(axis=0)


class NamesTooFew(Centre):
    def _feature_names(self, names):
        return names[1:]


class ScoresItsTrainingCases(LDA):
    facts = Facts(path=("shrinkage",), held_out=True)

    def _fit_held_out(self, X, y, splits):
        self._fit(X, y)
        return self._class_scores(X)


class IgnoresSplits(ScoresItsTrainingCases):
    def _fit_held_out(self, X, y, splits):
        self._fit(X, y)
        distances = np.linalg.norm(X[:, None] - X, axis=2) + np.diag(np.full(len(X), np.inf))
        return np.eye(len(self.classes_))[y[distances.argmin(axis=1)]]


class FitsAnotherModel(ScoresItsTrainingCases):
    def _fit_held_out(self, X, y, splits):
        self._fit(X[5:], y[5:])


class BlendsOverTheBatch(Classifier):
    facts = Facts(takes="probabilities")

    def _fit(self, X, y):
        pass

    def _class_scores(self, X):
        return X[:, X.max(axis=2).mean(axis=0).argmax()] / X.mean(axis=(0, 1))


@pytest.mark.parametrize(
    ("faulty", "advice"),
    [
        (InPlace(), "changes its input in place"),
        (OverTheBatch(), "depends on the other test cases"),
        (SaysItLearnsNothing(), "Remove Facts(learns=False)"),
        (Unseeded(), "random_state"),
        (Remembers(), "A second fit depends on the first"),
        (SaysItGivesSeries(), "Facts.gives"),
        (EqualLengthsOnly(), "unequal lengths"),
        (Squared(), "breaks the law 'triangle'"),
        (OneWay(), "breaks the law 'symmetry'"),
        (WrongPath(), "path_scores differs"),
        (HidesADependence(k=5, distance="dtw", weights="distance"), "Add 'distance' to Facts.precompute"),
        (Contrary(), "not the arg max"),
        (Unfinished(), "NotImplementedError"),
        (SaysItIgnoresLabels(), "Remove Facts(supervised=False)"),
        (NamesTooFew(), "4 feature names"),
        (ScoresItsTrainingCases(), "foresee shuffled labels"),
        (IgnoresSplits(), "ignore `splits`"),
        (FitsAnotherModel(), "Make both fit the same model"),
        (BlendsOverTheBatch(), "depends on the other test cases"),
    ],
    ids=lambda value: "" if isinstance(value, str) else type(value).__name__,
)
def test_a_fault_is_found_with_its_remedy(faulty, advice):
    [report] = examine(faulty)
    assert any(advice in fault for fault in report.faults), report.faults


def test_a_sound_class_from_no_package_is_faulted_only_for_not_being_loadable():
    with pytest.raises(AssertionError, match="Centre does not pass") as raised:
        check(Centre())
    [fault] = str(raised.value).split("\n- ")[1:]
    assert "installed plugin" in fault
