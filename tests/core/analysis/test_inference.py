import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from classlab.analysis import inference

SEEDS = st.integers(0, 1000)


@given(SEEDS, st.integers(3, 30))
def test_the_corrected_test_is_students_with_a_wider_variance(seed, n):
    gaps = np.random.default_rng(seed).normal(0.3, 1, n)
    plain = stats.ttest_1samp(gaps, 0)
    assert inference.corrected_mean(gaps, 0).p_value == pytest.approx(plain.pvalue)
    assert inference.corrected_mean(gaps, 0).interval() == pytest.approx(plain.confidence_interval())
    t = plain.statistic / np.sqrt(1 + n * 0.25)
    assert inference.corrected_mean(gaps, 0.25).p_value == pytest.approx(2 * stats.t.sf(abs(t), n - 1))


@given(st.integers(0, 40), st.integers(1, 40))
def test_mcnemar_and_wilson_equal_scipys(wins, losses):
    test = stats.binomtest(wins, wins + losses)
    assert inference.mcnemar(wins, losses) == pytest.approx(test.pvalue)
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


def test_holm_steps_down_and_counts_the_tests_not_given():
    assert inference.holm(np.array([0.04, 0.01, 0.03]), 3) == pytest.approx([0.06, 0.03, 0.06])
    assert inference.holm(np.array([0.01]), 10) == pytest.approx([0.1])
