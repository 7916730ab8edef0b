import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import chi2_kernel
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from classlab.contract import Shape, UserError
from classlab.store.model_file import dumps, loads
from classlab_svm import solver
from classlab_svm.kernels import KERNELS, Kernel
from classlab_svm.machines import MOST_MATRIX_ROWS, Problem
from classlab_svm.strategies import STRATEGIES
from classlab_svm.svm import SVM


def svc(kernel="rbf", **values):
    if kernel == "chi2":
        return SVC(kernel=lambda A, B: chi2_kernel(A, B, gamma=values["gamma"]), **values)
    return SVC(kernel=kernel, **values)


@parametrize_with_checks([SVM(), SVM(strategy="chain")])
def test_is_a_scikit_learn_classifier(estimator, check):
    check(estimator)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("kernel", KERNELS)
def test_two_classes_equal_svc(blobs, kernel, strategy):
    X, y, new = blobs(2)
    values = {"kernel": kernel, "C": 5, "gamma": 0.3, "degree": 4, "coef0": 0.2}
    ours, theirs = SVM(strategy=strategy, **values).fit(X, y), svc(**values).fit(X, y)
    assert_allclose(ours.decision_function(new), theirs.decision_function(new), atol=1e-6)
    assert_array_equal(ours.predict(new), theirs.predict(new))
    assert ours.diagnostics() == {"machines": 1, "support_vectors": len(theirs.support_)}


@pytest.mark.parametrize("class_weight", [None, "balanced", {"c001": 4}])
@pytest.mark.parametrize(("n_classes", "n_cases"), [(3, 200), (9, 120)])
def test_ovo_equals_svc(blobs, n_classes, n_cases, class_weight):
    X, y, new = blobs(n_classes, n_cases)
    ours, theirs = (cls(C=3, class_weight=class_weight).fit(X, y) for cls in (SVM, SVC))
    assert_allclose(ours.class_scores(new), theirs.decision_function(new), atol=1e-6)
    assert_array_equal(ours.support_, np.sort(theirs.support_))


@pytest.mark.parametrize("n_classes", [3, 6])
def test_ovr_equals_one_vs_rest(blobs, n_classes):
    X, y, new = blobs(n_classes)
    expected = OneVsRestClassifier(SVC(C=3)).fit(X, y).decision_function(new)
    assert_allclose(SVM(C=3, strategy="ovr").fit(X, y).class_scores(new), expected, atol=1e-6)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize(("kernel", "n_classes"), [("rbf", 3), ("rbf", 8), ("chi2", 2), ("linear", 4)])
def test_the_path_equals_a_fit_for_each_setting(blobs, kernel, n_classes, strategy):
    X, y, new = blobs(n_classes)
    settings = [{"C": C, "gamma": gamma} for C in (100, 0.1, 1000, 3) for gamma in (30, "scale")]
    settings += [{"C": 3}, {"gamma": 0.5}]
    values = {"kernel": kernel, "strategy": strategy, "class_weight": "balanced"}
    plain = [SVM(**values, **setting).fit(X, y).class_scores(new) for setting in settings]
    assert_allclose(SVM(**values).path_scores(X, y, new, settings), plain, atol=1e-6)


def test_a_cost_that_bounds_no_coefficient_is_not_solved_again(blobs, monkeypatch):
    X, y, new = blobs(2)
    costs, optimum = [], solver._optimum
    monkeypatch.setattr(solver, "_optimum", lambda *given: costs.append(given[2]) or optimum(*given))
    SVM(gamma=100).path_scores(X, y, new, [{"C": C} for C in (0.1, 100, 1000, 10_000)])
    assert costs == [10_000, 0.1]


@pytest.mark.parametrize(("n_classes", "spread"), [(2, 0.3), (4, 0.25), (4, 0.02)])
def test_many_cases_equal_svc_without_a_whole_kernel_matrix(n_classes, spread):
    rng, n = np.random.default_rng(0), MOST_MATRIX_ROWS + 1
    y = np.arange(n) % n_classes
    X = rng.normal(rng.random((n_classes, 6))[y], spread)
    tracemalloc.start()
    ours = SVM().fit(X, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * n * n / 2
    assert_allclose(ours.decision_function(X[:20]), SVC().fit(X, y).decision_function(X[:20]), atol=1e-2)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize(
    ("kernel", "n_classes", "most_rows"), [("rbf", 3, 90), ("poly", 8, 0), ("chi2", 8, 0)]
)
def test_the_limit_on_matrices_changes_no_machine(blobs, strategy, kernel, n_classes, most_rows):
    X, y, _ = blobs(n_classes)
    y = np.unique(y, return_inverse=True)[1]
    sides, kernel = STRATEGIES[strategy].sides(X[:n_classes]), Kernel(kernel, 0.5, 2, 1.0)
    whole, bounded = (
        [
            m.margins(kernel(X, X))
            for *_, m in Problem(X, y, np.ones(len(y)), sides, most).train({kernel: [1, 9]})
        ]
        for most in (len(X), most_rows)
    )
    assert_allclose(bounded, whole, atol=1e-2)


def test_scores_do_not_depend_on_the_batch(blobs):
    X, y, new = blobs(5)
    model = SVM(strategy="dag").fit(X, y)
    alone = np.vstack([model.class_scores(case[None]) for case in new])
    assert_allclose(model.class_scores(np.tile(new, (100, 1))), np.tile(alone, (100, 1)), atol=1e-10)


@pytest.mark.parametrize(("kernel", "factor"), [("rbf", 1e-6), ("rbf", 1e6), ("chi2", 1e3)])
def test_the_default_gamma_ignores_units(blobs, kernel, factor):
    X, y, new = blobs(3)
    scaled = SVM(kernel=kernel).fit(X * factor, y).class_scores(new * factor)
    assert_allclose(scaled, SVM(kernel=kernel).fit(X, y).class_scores(new), atol=1e-2)


def test_a_large_offset_does_not_blur_distances(blobs):
    X, y, new = blobs(3)
    assert_array_equal(SVM().fit(X + 1e9, y).predict(new + 1e9), SVM().fit(X, y).predict(new))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_constant_features_and_classes_of_one_case_give_finite_scores(strategy):
    model = SVM(strategy=strategy).fit(np.ones((5, 2)), list("aabcd"))
    assert np.isfinite(model.class_scores([[1, 1], [1e9, 0]])).all()


def test_class_weights_match_labels_as_text(blobs):
    X, y, new = blobs(3)
    codes = np.unique(y, return_inverse=True)[1]
    expected = SVM(class_weight={"c001": 9}).fit(X, y).class_scores(new)
    for weights in ({"1": 9}, {1: 9}, {0: 1, 1: 9, 2: 1, "not in this split": 2}):
        assert_array_equal(SVM(class_weight=weights).fit(X, codes).class_scores(new), expected)


@pytest.mark.parametrize(
    ("values", "factor", "message"),
    [
        ({"class_weight": {"c01": 2}}, 1, "Unknown class 'c01' in svm.class_weight. Did you mean"),
        ({"class_weight": {"c001": 0}}, 1, "use a number above 0"),
        ({"class_weight": {"c001": "much"}}, 1, "use a number above 0"),
        ({"kernel": "chi2"}, -1, "minmax"),
        ({"kernel": "poly", "gamma": 1}, 1e30, "too large"),
    ],
)
def test_mistakes_name_their_fix(blobs, values, factor, message):
    X, y, _ = blobs(3)
    with pytest.raises(UserError, match=message):
        SVM(**values).fit(X * factor, y)


def test_a_solver_that_stops_early_says_so(blobs, monkeypatch):
    monkeypatch.setattr(solver, "_MOST_ITERATIONS", 3)
    with pytest.warns(ConvergenceWarning, match="scaler"):
        SVM().fit(*blobs(2)[:2])


@pytest.mark.parametrize("kernel", KERNELS)
def test_more_cases_never_get_a_larger_grid(kernel):
    grids = [SVM(kernel=kernel).tuning_grid(Shape(n, 3, 16)) for n in (50, 3000, 10_000, 50_000)]
    sizes = [len(grid["C"]) * len(grid["gamma"]) for grid in grids]
    assert sizes == sorted(sizes, reverse=True)
    assert grids[-1] == {"C": (1,), "gamma": ("scale",)}


def test_survives_saving(blobs):
    X, y, new = blobs(4)
    model = SVM(strategy="tree").fit(X, y)
    saved = dumps(model)
    assert_array_equal(loads(saved).class_scores(new), model.class_scores(new))
