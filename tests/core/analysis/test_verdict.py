import numpy as np
import pytest

from classlab.analysis import analyse
from classlab.records import Failure


def test_a_real_gap_is_found_and_a_small_one_is_not(made):
    analysis = analyse(made.simple({"weak": 0.4, "strong": 0.9, "near": 0.89}))
    [verdict] = analysis.verdicts
    assert {verdict.best, *verdict.tied_with_best} == {"strong", "near"}
    assert verdict.best_score_corrected <= verdict.best_score
    assert "significantly better than weak" in analysis.sentences[1]


def test_a_study_too_small_to_tell_says_so(made):
    assert "too small to tell" in analyse(made.simple({"a": 0.7, "b": 0.75}, data=made.data(30))).sentences[1]


def test_a_method_that_failed_once_is_not_averaged_over_the_rest(made, rng):
    data, tests = made.data(), made.holdout(rng)
    flawed = [Failure("ValueError: no"), *made.fits(data.codes, tests[1:])]
    analysis = analyse(
        made.study(data, made.block(tests, {"flawed": flawed, "b": made.guesses(rng, data, 0.6)}))
    )
    assert (analysis.verdicts[0].best, analysis.verdicts[0].failed) == ("b", ["flawed"])
    assert np.isnan(analysis.summary.accuracy[0])
    assert analysis.failures == ["flawed failed on 1 of 10 splits of plants: ValueError: no."]


def test_leave_one_out_is_scored_on_the_pooled_predictions(made, rng):
    data = made.data(30)
    answers = np.where(data.codes == 2, 0, data.codes)
    block = made.block(
        list(np.arange(30)[:, None]), {"a": answers, "b": data.codes}, protocol="leave_one_out"
    )
    analysis = analyse(made.study(data, block))
    assert analysis.summary.f1_macro[0] == pytest.approx((2 / 3 + 1 + 0) / 3)
    assert analysis.verdicts[0].p_values["a"] < 0.05


@pytest.mark.parametrize(("n_datasets", "words"), [(6, "too few"), (14, "m0 is significantly better")])
def test_ranks_across_data_sets_say_when_no_pair_could_differ(made, rng, n_datasets, words):
    data, tests = made.data(), made.holdout(rng)
    blocks = [
        made.block(tests, {f"m{m}": made.guesses(rng, data, 0.99 - 0.12 * m) for m in range(7)}, f"d{d}")
        for d in range(n_datasets)
    ]
    assert words in analyse(made.study(data, *blocks)).sentences[-1]


@pytest.mark.parametrize(("points", "outcome"), [(10, "holds"), (40, "cannot tell"), (70, "does not hold")])
def test_a_claim_is_judged_by_the_whole_interval(made, points, outcome):
    claims = [{"method": "a", "beats": "b", "by": points, "dataset": "plants"}]
    [judgement] = analyse(made.simple({"a": 0.9, "b": 0.5}, claims=claims)).claims
    assert judgement.outcome == outcome
