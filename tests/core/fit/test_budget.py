import re
import sys

import pytest

from classlab import UserError, libraries, registry


def bought(planned, seconds, *line):
    plan = planned("dataset=leaf", f"budget={seconds}", *line)
    [leaf] = plan.datasets
    return list(leaf.shown), len(leaf.splits[0].splits), plan


def test_a_larger_budget_buys_more_and_never_less(planned):
    steps = [bought(planned, seconds)[:2] for seconds in (1, 9, 20, 3000)]
    sizes = [len(names) * n_splits for names, n_splits in steps]
    assert sizes == sorted(set(sizes))
    assert {"majority", "ensemble"} < set(steps[0][0])
    assert set(planned("dataset=leaf").datasets[0].shown) < set(steps[-1][0])
    assert (steps[0][1], steps[-1][1]) == (5, 25)


@pytest.mark.parametrize("seconds", [7, 15, 60])
def test_the_estimate_fits_the_budget_and_the_same_line_buys_the_same_fits(planned, seconds):
    (*_, first), (*_, again) = bought(planned, seconds), bought(planned, seconds)
    assert first.keys() == again.keys()
    assert int(re.search(r"about (\d+) s", first.notes[0])[1]) <= seconds


def test_the_blend_has_the_members_that_were_bought(planned):
    names, _, plan = bought(planned, 7)
    assert {*plan.datasets[0].members["ensemble"], "majority", "ensemble"} == set(names)


def test_a_studys_own_repeats_stay(planned):
    assert bought(planned, 3000, "protocol.repeats=3")[1] == 3


def test_a_pretrained_model_is_taken_in_once_installed_but_kept_out_of_the_blend(
    planned, tmp_path, monkeypatch
):
    (tmp_path / "tabicl").mkdir()
    source = "from sklearn.naive_bayes import GaussianNB\n\nclass TabICLClassifier(GaussianNB):\n    pass\n"
    (tmp_path / "tabicl/__init__.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    for forget in (libraries.classes.cache_clear, registry._of_libraries.cache_clear):
        forget()
    names, _, plan = bought(planned, 3000)
    del sys.modules["tabicl"]
    assert "tabicl" in names
    assert "tabicl" not in plan.datasets[0].members["ensemble"]


def test_a_budget_for_named_methods_is_refused(planned):
    with pytest.raises(UserError, match="sizes the default suite"):
        planned("method=lda", "budget=10")
