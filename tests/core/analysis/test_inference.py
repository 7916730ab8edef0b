import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from classlab.analysis import inference

SEEDS = st.integers(0, 1000)


@pytest.mark.parametrize("freedom", [1, 2.5, 30, 2000, np.inf])
@pytest.mark.parametrize("n_methods", [2, 8, 500])
def test_tukeys_test_equals_scipys(n_methods, freedom):
    t = np.array([0, 1, 2.5, 4, 6])
    theirs = stats.studentized_range.sf(t * np.sqrt(2), n_methods, freedom)
    assert inference.tukey(t, np.full(5, n_methods), freedom) == pytest.approx(theirs, rel=0.01, abs=1e-6)
    limit = inference.tukey_limit(n_methods, freedom) * np.sqrt(2)
    assert stats.studentized_range.sf(limit, n_methods, freedom) == pytest.approx(0.05, abs=0.002)


def test_a_method_that_is_clearly_worse_costs_the_others_no_power():
    assert inference.step_down(np.array([2.0, 9.0]), 50)[0] == pytest.approx(2 * stats.t.sf(2, 50), rel=1e-4)


@given(st.integers(0, 40), st.integers(1, 40))
def test_mcnemar_and_wilson_equal_scipys(wins, losses):
    test = stats.binomtest(wins, wins + losses)
    assert 2 * stats.norm.sf(inference.mcnemar(wins, losses)) == pytest.approx(test.pvalue)
    assert inference.wilson(test.statistic, test.n) == pytest.approx(
        test.proportion_ci(method="wilson"), abs=1e-9
    )


@given(SEEDS, st.integers(3, 8))
def test_wilcoxon_and_friedman_equal_scipys_with_ties(seed, n):
    scores = np.random.default_rng(seed).integers(0, 9, (n, 4)).astype(float)
    ranks = np.array([inference.midranks(row) for row in scores])
    assert inference.friedman(ranks) == pytest.approx(stats.friedmanchisquare(*scores.T).pvalue)
    gaps = scores[:, 0] - scores[:, 1] + 0.5
    assert inference.wilcoxon(gaps) == pytest.approx(
        stats.wilcoxon(gaps, method=stats.PermutationMethod()).pvalue
    )


def test_holm_steps_down():
    assert inference.holm(np.array([0.04, 0.01, 0.03])) == pytest.approx([0.06, 0.03, 0.06])
