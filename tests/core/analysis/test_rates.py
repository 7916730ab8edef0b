"""Two classes' rates, and the curves of probabilities, against scikit-learn and against known truths."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression

from classlab.analysis import analyse
from classlab.analysis.curves import Curves, calibration_slope
from classlab.analysis.mistakes import confusion, hard_cases
from classlab.analysis.rates import rates
from classlab.contract import Dataset
from classlab.store.stored import StoredMethod


@pytest.fixture(params=[("ill", "well"), ("yes", "no")], ids=["positive first", "positive last"])
def screened(request, made, rng):
    """A study with a rare class and tied probabilities; and its pooled truth and chances."""
    chances = np.round(expit(rng.normal(-2.5, 2, 400)), 2)
    is_ill = rng.random(400) < chances
    data, tests = Dataset(np.zeros((400, 2)), np.where(is_ill, *request.param)), made.holdout(rng, 400)
    scores = np.where(data.classes == request.param[0], chances[:, None], 1 - chances[:, None])
    answers = data.classes.searchsorted(np.where(chances > 0.205, *request.param))
    fits, tested = made.fits(answers, tests, scores, probabilistic=True), np.concatenate(tests)
    return analyse(made.study(data, made.block(tests, {"m": fits}))), is_ill[tested], chances[tested]


def test_the_rates_are_scikit_learns_and_end_the_summary(screened):
    analysis, truth, chances = screened
    precisions, recalls, *_ = metrics.precision_recall_fscore_support(truth, chances > 0.205)
    last = analysis.summary.iloc[0, -4:]
    assert list(last.index) == ["sensitivity", "specificity", "precision", "npv"]
    assert last.tolist() == pytest.approx([*recalls[::-1], *precisions[::-1]])
    assert f"m finds {recalls[1]:.0%} of the" in " ".join(analysis.sentences)


def test_the_curves_are_scikit_learns(screened):
    analysis, truth, chances = screened
    [comparison] = analysis.comparisons
    curves = Curves.of(comparison.design, comparison.ranked[0])
    assert np.allclose(curves.roc(), metrics.roc_curve(truth, chances, drop_intermediate=False)[:2])
    precisions, recalls, _ = metrics.precision_recall_curve(truth, chances)
    assert np.allclose(curves.precision_recall(), (recalls[-2::-1], precisions[-2::-1]))
    bins = [(share.value, mean) for mean, share in curves.calibration()]
    assert np.allclose(np.transpose(bins), calibration_curve(truth, chances, n_bins=5))
    (_, alarms), (_, found) = metrics.confusion_matrix(truth, chances >= 0.25)
    assert curves.net_benefit(np.array([0.25]))[0] == pytest.approx((found - alarms / 3) / len(truth))
    assert ((chances > curves.threshold) == (chances > 0.205)).all()


def test_the_calibration_slope_is_a_logistic_regressions(rng):
    chances = expit(rng.normal(-1, 4, 500))
    happened = rng.random(500) < expit(logit(chances) / 2)
    oracle = LogisticRegression(C=1e12, tol=1e-10).fit(logit(chances)[:, None], happened).coef_.item()
    assert calibration_slope(chances, happened) == pytest.approx(oracle, rel=1e-4)
    assert np.isnan(calibration_slope(chances, chances > 0.5))


def test_with_many_classes_the_surest_cases_are_answered_first(made, rng):
    data, tests = made.data(), np.split(np.arange(120), 2)
    scores = rng.dirichlet([1, 1, 1], 120)
    fits = made.fits(scores.argmax(axis=1), tests, scores, probabilistic=True)
    [comparison] = analyse(made.study(data, made.block(tests, {"m": fits}))).comparisons
    answered, accuracy = Curves.of(comparison.design, comparison.ranked[0]).coverage()
    surest = np.argsort(-scores.max(axis=1))[:30]
    expected = metrics.accuracy_score(data.codes[surest], scores[surest].argmax(axis=1))
    assert (answered[29], accuracy[29]) == pytest.approx((0.25, expected))


@pytest.mark.parametrize("cases_a_group", [1, 10])
def test_the_interval_of_sensitivity_holds_the_truth_despite_groups_and_repeats(made, rng, cases_a_group):
    groups = np.arange(400) // cases_a_group
    y = np.where(groups % 2, "sick", "healthy")
    grouped = {"groups": groups.astype(str), "units": groups} if cases_a_group > 1 else {}
    data, tests = Dataset(np.zeros((400, 2)), y, **grouped), np.split(np.arange(400), 5) * 3
    held, widths = [], []
    for _ in range(150):
        is_right = rng.random(400) < rng.beta(1.6, 0.4, 400)[groups]  # 80% on average.
        answers = np.where(is_right, data.codes, 1 - data.codes)
        [comparison] = analyse(made.study(data, made.block(tests, {"m": answers}))).comparisons
        found = rates(comparison.design, comparison.ranked[0])["sensitivity"]
        held.append(found.low <= 0.8 <= found.high)
        widths.append(found.high - found.low)
    assert np.mean(held) > 0.9
    assert np.mean(widths) < (0.13 if cases_a_group == 1 else 0.4)


def test_a_confusion_matrix_counts_each_case_once(made, rng):
    data, tests = made.data(), np.split(np.arange(120), 4) * 3
    fits = [made.fits(made.guesses(rng, data, 0.7), [test])[0] for test in tests]
    [comparison] = analyse(made.study(data, made.block(tests, {"m": fits}))).comparisons
    counts = confusion(comparison, comparison.ranked[0]).counts
    pooled = metrics.confusion_matrix(comparison.design.truth, np.concatenate([f.predictions for f in fits]))
    assert counts.sum(axis=1).tolist() == [40, 40, 40]
    assert np.abs(counts - pooled / 3).max() < 1


def test_a_guess_makes_no_case_hard(made):
    data, tests = made.data(), np.split(np.arange(120), 4)
    nearly = np.where(np.arange(120) == 7, 0, data.codes)
    study = made.study(data, made.block(tests, {"good": nearly, "guess": 0 * data.codes}))
    study = replace(study, methods={**study.methods, "guess": StoredMethod({}, ("majority",), "guess")})
    assert [hard.case for hard in hard_cases(analyse(study).comparisons[0], 10)] == [7]
