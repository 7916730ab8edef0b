import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import special

from classlab.analysis import analyse, wording
from classlab.contract import Note, Safeguard
from classlab.metrics import METRICS
from classlab.records import Failure
from classlab.store.stored import StoredMethod
from classlab.study.study import Tuning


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


def one_split(made, data, methods, **fields):
    """All cases are the test part."""
    return analyse(
        made.study(data, made.block([np.arange(len(data.y))], methods, protocol="fixed"), **fields)
    )


def with_mistakes(data, cases):
    return (data.codes + np.isin(np.arange(len(data.y)), cases)) % len(data.classes)


def test_on_a_fixed_test_part_two_methods_get_mcnemars_exact_test(made):
    data = made.data(30)
    [verdict] = one_split(made, data, {"a": with_mistakes(data, range(10)), "b": data.codes}).verdicts
    assert verdict.p_values == {"a": pytest.approx(2 / 2**10, rel=1e-4)}


def test_four_positives_all_found_prove_little(made):
    data = made.data(200, ["sick", *["well"] * 49])
    [verdict] = one_split(made, data, {"a": with_mistakes(data, [1])}, metric="balanced_accuracy").verdicts
    assert 0.7 < verdict.best_score_interval[0] < 0.85


def test_repeating_the_splits_of_two_groups_adds_no_evidence(made, rng):
    units = np.arange(120) // 60
    data = made.data(units=units, groups=units.astype(str))
    methods = {"a": made.guesses(rng, data, 0.9), "b": made.guesses(rng, data, 0.7)}
    once, often = (
        analyse(
            made.study(data, made.block(np.split(np.arange(120), 2) * n, methods, protocol="cv"))
        ).verdicts[0]
        for n in (1, 20)
    )
    assert often.p_values == pytest.approx(once.p_values)
    assert often.best_score_interval == pytest.approx(once.best_score_interval)


@pytest.mark.parametrize("metric", ["roc_auc", "average_precision"])
def test_left_out_cases_do_not_put_the_majority_below_chance(made, metric):
    data = made.data(30, list("ab"))
    priors = (15 - np.eye(2)[data.codes]) / 29
    tests = list(np.arange(30)[:, None])
    block = made.block(
        tests, {"majority": made.fits(1 - data.codes, tests, priors)}, protocol="leave_one_out"
    )
    assert analyse(made.study(data, block, metric=metric)).verdicts[0].best_score == 0.5


def test_the_order_of_the_methods_changes_no_figure(made):
    data = made.data(40)
    methods = {"a": with_mistakes(data, [0]), "b": with_mistakes(data, [1]), "c": data.codes}
    first, second = (
        one_split(made, data, dict(way(methods.items()))).verdicts[0] for way in (list, reversed)
    )
    assert first.best_score_corrected == pytest.approx(second.best_score_corrected)
    assert first.best_score_interval == pytest.approx(second.best_score_interval)


@pytest.mark.parametrize("protocol", ["leave_one_out", "leave_one_group_out", "cv"])
def test_groups_of_one_class_and_any_size_count_each_case_alike(made, protocol):
    units = np.repeat([0, 1, 2, 3], [10, 10, 20, 60])
    data = replace(made.data(100), y=np.array(list("aaab"))[units], units=units, groups=units.astype(str))
    block = made.block([np.flatnonzero(units == u) for u in range(4)], {"a": 0 * units}, protocol=protocol)
    analysis = analyse(made.study(data, block))
    assert list(analysis.summary.loc[0, ["accuracy", "balanced_accuracy"]]) == pytest.approx([0.4, 0.5])
    assert "every case counting alike" in wording.protocol(analysis.comparisons[0].design)


def test_the_verdict_gives_one_figure_in_whole_points_with_its_interval(made):
    analysis = analyse(made.simple({"a": 0.8, "b": 0.78, "c": 0.3}))
    [verdict] = analysis.verdicts
    [figures] = re.findall(
        r"expect about (\d+)% on new data \(95% interval (\d+) to (\d+)\)", analysis.sentences[2]
    )
    assert [int(figure) / 100 for figure in figures] == pytest.approx(
        [verdict.best_score_corrected, *verdict.best_score_interval], abs=0.01
    )


@pytest.mark.parametrize("accuracies", [(0.9, 0.4), (0.9, 0.88), (0.9, 0.88, 0.4), (1.0, 1.0)])
def test_it_always_gives_the_gap_that_could_be_chance(made, accuracies):
    analysis = analyse(made.simple(dict(zip("abc", accuracies, strict=False))))
    assert (
        f"under about {100 * analysis.verdicts[0].chance_gap:.0f} points could be chance"
        in analysis.sentences[1]
    )


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("signal", [0, 3])
def test_chance_is_tested_in_the_studys_metric(made, rng, metric, signal):
    data, tests = made.data(400, list("aaab")), [np.arange(400)]
    odds = signal * (signal * (data.codes - 0.5) + rng.normal(size=400)) - np.log(3)
    scores = special.softmax(np.column_stack([0 * odds, odds]), axis=1)
    fits = made.fits(scores.argmax(axis=1), tests, scores, probabilistic=True)
    analysis = one_split(made, data, {"a": fits}, metric=metric)
    assert analysis.verdicts[0].above_chance == (signal > 0)
    assert ("not clearly better" in analysis.sentences[1]) == (signal == 0)


def test_it_names_the_cheapest_method_that_ties(made, rng):
    data, tests = made.data(), made.holdout(rng)
    mistakes_and_seconds = {"slow": (5, 9.0), "quick": (6, 0.1), "poor": (60, 0.001)}
    methods = {
        name: made.fits(with_mistakes(data, range(n)), tests, fit_seconds=seconds)
        for name, (n, seconds) in mistakes_and_seconds.items()
    }
    analysis = analyse(made.study(data, made.block(tests, methods)))
    assert analysis.verdicts[0].cheapest_tie == "quick"
    assert "The cheapest that ties is quick, at 100 ms a split against 9 s." in analysis.sentences[1]


@pytest.mark.parametrize(("n_mistakes", "chosen", "expected"), [(15, "blend", 0.875), (60, "a", 0.9)])
def test_the_figure_is_the_blends_unless_it_is_significantly_worse(made, n_mistakes, chosen, expected):
    data = made.data()
    methods = {"a": with_mistakes(data, range(12)), "blend": with_mistakes(data, range(n_mistakes))}
    analysis = one_split(made, data, methods)
    assert analysis.verdicts[0].chosen == "a"
    blends = {"blend": StoredMethod({}, ("ensemble",), "blend", members=("a",))}
    study = made.study(data, analysis.comparisons[0].design.block, methods=blends)
    [verdict] = analyse(study).verdicts
    assert (verdict.best, verdict.chosen) == ("a", chosen)
    assert verdict.best_score_corrected == pytest.approx(expected)


def test_the_figure_allows_for_training_on_all_cases_but_never_passes_the_best_score(made, rng):
    data, tests = made.data(), [np.sort(fold) for fold in np.split(rng.permutation(120), 5)]
    blends = {"blend": StoredMethod({}, ("ensemble",), "blend", members=("a",))}

    def expected(n_mistakes):
        methods = {"a": with_mistakes(data, range(n_mistakes)), "blend": with_mistakes(data, range(24))}
        block = made.block(tests, methods, protocol="cv")
        return analyse(made.study(data, block, methods=blends)).verdicts[0].best_score_corrected

    assert 0.8 < expected(20) < 0.82
    assert expected(24) == pytest.approx(0.8)


def test_it_says_what_the_audit_did_and_what_the_careless_split_gives(made):
    plain, tests = made.data(100), [np.arange(100)]
    guard = Safeguard("Grouped by 'who'.", "--keep who", plain, "who", "on new people", "on these")
    careless = {"plants": made.block(tests, {"a": with_mistakes(plain, range(2))}, protocol="fixed")}
    methods = {"a": with_mistakes(plain, range(48))}
    analysis = one_split(made, replace(plain, safeguard=guard), methods, careless=careless)
    assert analysis.verdicts[0].grouped_by == "who"
    assert analysis.sentences[-1] == (
        "Grouped by 'who'. 52% on new people; 98% on these. If that is your question, add `--keep who`."
    )


def test_it_says_why_auto_chose_balanced_accuracy(made):
    data = made.data(100, ["sick", *["well"] * 9])
    analysis = one_split(made, data, {"a": data.codes}, metric="balanced_accuracy", metric_is_automatic=True)
    assert "since 90% of the cases of plants are 'well'" in analysis.sentences[-1]


def test_notes_come_once_each_and_the_gravest_first(made, rng):
    data, tests = made.data(notes=(Note("A column gives the label away.", "caution"),)), made.holdout(rng)
    methods = {
        name: made.fits(made.guesses(rng, data, 0.8), tests, edges={f"{name}.C": "highest"}, warnings=(text,))
        for name, text in {"a": "Stopped after 10 steps", "b": "Stopped after 200 steps"}.items()
    }
    blocks = [made.block(tests, methods, name) for name in ("x", "y")]
    leak, warning, grids = analyse(made.study(data, *blocks)).cautions
    assert (leak, warning) == (
        "x and y: A column gives the label away.",
        "a and b warned: Stopped after 10 steps.",
    )
    assert all(words in grids for words in ("a.C", "b.C", "A wider grid"))


@pytest.mark.parametrize(("accuracy", "members"), [(1.0, ()), (0.33, ()), (0.8, ("a",))])
def test_no_wider_grid_is_advised_where_it_could_not_matter(made, rng, accuracy, members):
    data, tests = made.data(), made.holdout(rng)
    answers = made.guesses(rng, data, accuracy)
    block = made.block(tests, {"a": made.fits(answers, tests, edges={"a.C": "highest"}), "b": answers})
    assert not analyse(
        made.study(data, block, methods={"b": StoredMethod({}, (), "b", members=members)})
    ).cautions


@pytest.mark.parametrize(("positive", "share"), [("a", 0.75), ("b", 0.25)])
def test_average_precision_speaks_of_the_positive_class(made, positive, share):
    data = made.data(40, list("aaab"))
    fits = made.fits(data.codes, [np.arange(40)], np.full((40, 2), 0.5))
    recipes = {"plants": {"tuning": vars(Tuning("average_precision", 5, 30, positive))}}
    [verdict] = one_split(made, data, {"a": fits}, metric="average_precision", recipes=recipes).verdicts
    assert (verdict.best_score, verdict.chance) == pytest.approx((share, share))
