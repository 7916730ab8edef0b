"""What every transformer, distance and classifier must do, whatever it declares."""

import pickle
import traceback
from dataclasses import replace

import joblib
import numpy as np
from sklearn.utils.estimator_checks import check_estimator

from classlab.checks import samples
from classlab.checks.subject import Fault, Subject, require, same
from classlab.contract import smallest, take
from classlab.fit.answers import answers
from classlab.store import model_file


def keeps_parameters(subject: Subject) -> None:
    """`fit` must return the estimator, and leave its parameters as they are."""
    estimator = subject.fresh()
    before = joblib.hash(estimator.get_params())
    if subject.kind != "distance":
        returned = estimator.fit(subject.cases(subject.train), subject.y[subject.train])
        require(returned is estimator, "fit does not return the estimator. End it with `return self`.")
    subject.answer(estimator)
    require(
        joblib.hash(estimator.get_params()) == before,
        "Using it changes its parameters. Keep what it learns in attributes whose names end in _.",
    )


def leaves_inputs_alone(subject: Subject) -> None:
    """It must not write to the data that it is given."""
    estimator, X, X_new = subject.fresh(), subject.cases(subject.train), subject.cases(subject.test)
    y = subject.y[subject.train].copy()
    if subject.kind == "distance":
        estimator.pairwise(X_new, X)
    else:
        estimator.fit(X, y)
        (estimator.transform if subject.kind == "transformer" else estimator.predict)(X_new)
    pairs = (
        (X, subject.cases(subject.train)),
        (X_new, subject.cases(subject.test)),
        (y, subject.y[subject.train]),
    )
    require(
        all(same(now, before, tolerance=0) for now, before in pairs),
        "It changes its input in place. Work on a copy: write `X = X - mean`, not `X -= mean`.",
    )


def is_deterministic(subject: Subject) -> None:
    """The same data and seed must give the same result."""
    require(
        same(subject.answer(), subject.answer(), tolerance=1e-12),
        "Two runs with the same data and seed differ. Take a parameter `random_state=None`, and draw every "
        "random number from `np.random.default_rng(self.random_state)`.",
    )


def forgets_earlier_fits(subject: Subject) -> None:
    """A second `fit` must start from nothing."""
    reused = subject.fit(subject.fit(subject.fresh(), rows=np.arange(len(subject.y))[::-1]))
    require(
        same(subject.answer(reused), subject.answer()) or not same(subject.answer(), subject.answer()),
        "A second fit depends on the first. Set all fitted state afresh in fit.",
    )


def treats_cases_apart(subject: Subject) -> None:
    """Its result for a case must not depend on the other test cases."""
    fitted = subject.fit(subject.fresh())
    whole, n = subject.answer(fitted), len(subject.test)
    for places in (np.arange(n)[::-1], np.arange(0, n, 3), np.array([1])):
        require(
            same(subject.answer(fitted, subject.cases(subject.test[places])), take(whole, places)),
            "Its result for a case depends on the other test cases, which leaks them into the score. "
            "Compute means, scales and other statistics in fit, from the training cases alone.",
        )


def predicts_its_best_score(subject: Subject) -> None:
    """A classifier must predict the class with the largest score, also with two classes."""
    if subject.kind != "classifier":
        return
    classes = np.unique(subject.y)
    for kept in (classes, classes[:2]):
        if subject.facts.takes == "probabilities":  # These have a column for each class.
            columns = subject.X[..., : len(kept)]
            subject = replace(subject, X=columns / columns.sum(axis=2, keepdims=True))
        X = subject.cases(subject.test)
        fitted = subject.fit(subject.fresh(), rows=np.flatnonzero(np.isin(subject.y[subject.train], kept)))
        require(np.array_equal(getattr(fitted, "classes_", ()), kept), "Set classes_ = np.unique(y) in fit.")
        given = answers(fitted, X, classes)
        require(
            (given.scores[np.arange(len(X)), given.predictions] >= given.scores.max(axis=1)).all(),
            "predict is not the arg max of the class scores. Derive both from one score matrix.",
        )
    require(
        not hasattr(fitted, "decision_function") or np.shape(fitted.decision_function(X)) == (len(X),),
        "With two classes, make decision_function return (n_cases,): the second class's lead.",
    )


def gives_whole_matrices(subject: Subject) -> None:
    """`pairwise(A, B)` must be (n_a, n_b), and `pairwise(A)` and `nearest` must agree with it."""
    if subject.kind != "distance":
        return
    distance, A, B = subject.fresh(), subject.cases(subject.test), subject.cases(subject.train)
    matrix = subject.answer()
    require(matrix.shape == (len(A), len(B)), f"pairwise(A, B) has shape {matrix.shape}. Return (n_a, n_b).")
    require(not np.isnan(matrix).any(), "pairwise returns NaN. Guard its divisions, logarithms and roots.")
    require(same(distance.pairwise(A), distance.pairwise(A, A)), "Make pairwise(A) equal pairwise(A, A).")
    require(
        not hasattr(distance, "nearest") or same(distance.nearest(A, B, 3)[1], smallest(matrix, 3)[1]),
        "nearest does not find the smallest entries of pairwise. Mend _nearest, or remove it.",
    )


def takes_unequal_lengths(subject: Subject) -> None:
    """Series may come as a list of unequal lengths: handle that, or say in `refusal` that it cannot."""
    if subject.facts.takes == "series":
        ragged = replace(subject, X=samples.ragged(subject.X))
        if not ragged.refusal:
            treats_cases_apart(ragged)


def survives_saving(subject: Subject) -> None:
    """It must survive a model file, and the pickle that takes it to a worker."""
    fitted = subject.fit(subject.fresh())
    for copy in (model_file.loads(model_file.dumps(fitted)), pickle.loads(pickle.dumps(fitted))):
        require(
            same(subject.answer(copy), subject.answer(fitted)),
            "It answers differently after saving and loading. Keep all fitted state in its attributes.",
        )


def passes_scikit_learns_checks(subject: Subject) -> None:
    """An estimator of tables must pass scikit-learn's own checks."""
    is_theirs = type(subject.estimator).__module__.startswith("sklearn.")
    if subject.kind == "distance" or subject.facts.takes not in ("table", "any") or is_theirs:
        return
    results = check_estimator(subject.fresh(), on_fail=None, on_skip=None)
    failed = {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"}
    if failed:
        error = next(iter(failed.values()))
        said = " ".join(str(error).split())[:300] or traceback.extract_tb(error.__traceback__)[-1].line
        raise Fault(f"Make it pass scikit-learn's {', '.join(failed)}. The first fails with: {said}")


CHECKS = (
    keeps_parameters,
    leaves_inputs_alone,
    is_deterministic,
    forgets_earlier_fits,
    treats_cases_apart,
    predicts_its_best_score,
    gives_whole_matrices,
    takes_unequal_lengths,
    survives_saving,
    passes_scikit_learns_checks,
)
