import numpy as np
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from classlab.contract import Distance, Facts, Shape
from classlab.store.model_file import dumps, loads
from classlab_neighbors.dtw import DTW
from classlab_neighbors.knn import KNN

RNG = np.random.default_rng(0)
TABLE, LABELS = make_classification(90, 6, n_informative=4, n_classes=3, random_state=0)
SERIES = [RNG.normal(label, size=(2, RNG.integers(3, 9))).round() for label in LABELS]


class Uphill(Distance):
    """How far a's level is below b's; infinite if it is above."""

    facts = Facts(takes="series")

    def _pairwise(self, A, B):
        levels_a, levels_b = (np.array([case[0, 0] for case in X]) for X in (A, A if B is None else B))
        rise = levels_b - levels_a[:, None]
        return np.where(rise >= 0, rise, np.inf)


class Manhattan(BaseEstimator):
    def pairwise(self, A, B=None):
        return abs(A[:, None] - B).sum(axis=2)


@parametrize_with_checks([KNN(), KNN(k=3, distance="cosine", weights="distance")])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize(
    ("distance", "metric"), [("euclidean", "euclidean"), ("cosine", "cosine"), (Manhattan(), "manhattan")]
)
def test_votes_equal_scikit_learn(distance, metric, weights):
    ours = KNN(6, distance, weights).fit(TABLE[:60], LABELS[:60])
    theirs = KNeighborsClassifier(6, metric=metric, weights=weights).fit(TABLE[:60], LABELS[:60])
    np.testing.assert_allclose(ours.predict_proba(TABLE[60:]), theirs.predict_proba(TABLE[60:]), atol=1e-5)


def test_a_tied_vote_goes_to_the_class_with_the_nearest_member():
    model = KNN(k=4).fit([[0], [1], [2], [3]], ["a", "b", "b", "a"])
    assert model.predict([[0.1], [1.1], [2.9]]).tolist() == ["a", "b", "a"]


@pytest.mark.parametrize("k", [1, 2])
def test_equally_near_cases_go_to_the_earliest(k):
    assert KNN(k).fit([[1], [-1]], ["b", "a"]).predict([[0]]) == "b"
    assert KNN(k).fit([[1], [-1]], ["a", "b"]).predict([[0]]) == "a"


def test_k_past_the_training_set_lets_all_vote():
    assert KNN(k=50).fit([[0], [5], [6]], ["a", "b", "b"]).predict([[0]]) == "b"


def test_exact_matches_take_all_the_weight():
    model = KNN(5, weights="distance").fit([[0], [0], [0], [1e-9], [1e-9]], list("abbaa"))
    np.testing.assert_allclose(model.predict_proba([[0]]), [[1 / 3, 2 / 3]], atol=1e-5)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_distances_run_from_the_new_case_and_may_be_infinite(weights):
    training, new = np.reshape([0.0, 10, 11], (3, 1, 1)), np.reshape([1.0, 99], (2, 1, 1))
    assert KNN(1, Uphill(), weights).fit(training, list("abb")).predict(new[:1]) == "b"
    scores = KNN(3, Uphill(), weights).fit(training, list("abb")).class_scores(new[1:])
    np.testing.assert_allclose(scores, [[1 / 3, 2 / 3]], atol=1e-5)


@pytest.mark.parametrize(
    ("distance", "X"), [("euclidean", TABLE.round()), ("dtw", SERIES)], ids=["table", "dtw"]
)
def test_the_path_equals_a_fit_each(distance, X):
    model = KNN(k=2, distance=distance)
    settings = [{"k": 100}, {"k": 4, "weights": "distance"}, {"k": 1}, {"weights": "distance"}]
    plain = [clone(model).set_params(**s).fit(X[:60], LABELS[:60]).class_scores(X[60:]) for s in settings]
    np.testing.assert_array_equal(model.path_scores(X[:60], LABELS[:60], X[60:], settings), plain)


@pytest.mark.parametrize("distance", [DTW(), DTW(0.2), Uphill()], ids=str)
def test_the_precomputed_route_equals_the_plain_one(distance):
    model = KNN(3, distance, "distance")
    train, test = np.split(np.random.default_rng(0).permutation(len(SERIES)), [60])
    plain = (
        clone(model).fit([SERIES[i] for i in train], LABELS[train]).class_scores([SERIES[i] for i in test])
    )
    shared = model.precompute(SERIES)
    np.testing.assert_array_equal(
        model.path_scores(shared[train], LABELS[train], shared[test], [{}])[0], plain
    )
    np.testing.assert_array_equal(model.fit(shared[train], LABELS[train]).class_scores(shared[test]), plain)


def test_nothing_is_precomputed_where_it_would_not_pay():
    assert KNN().precompute(TABLE) is None
    assert KNN(distance="dtw").precompute(np.zeros((20_000, 1, 2))) is None


def test_it_takes_what_its_distance_takes():
    facts = KNN(distance={"dtw": {"window": 0.1}}).facts
    assert (facts.takes, facts.kernels) == ("series", DTW.facts.kernels)


def test_the_grid_fits_the_classes():
    assert KNN().tuning_grid(Shape(270, 30, 14))["k"] == [7, 5, 3, 1]
    assert KNN().tuning_grid(Shape(2, 2, 14))["k"] == [1]


def test_scikit_learn_can_tune_the_distance():
    shifted = np.eye(12)[2:10, None] * np.array([1, 2] * 4)[:, None, None]
    search = GridSearchCV(KNN(distance=DTW()), {"distance__window": [0.0, 1.0]}, cv=2)
    assert search.fit(shifted, [0, 1] * 4).best_params_ == {"distance__window": 1.0}


@pytest.mark.parametrize(("distance", "X"), [("cosine", TABLE), ("dtw", SERIES)], ids=["table", "dtw"])
def test_a_saved_model_predicts_the_same(distance, X):
    model = KNN(3, distance).fit(X[:60], LABELS[:60])
    loaded = loads(dumps(model))
    np.testing.assert_array_equal(loaded.class_scores(X[60:]), model.class_scores(X[60:]))
