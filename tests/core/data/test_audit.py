import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from classlab import UserError
from classlab.data import load
from classlab.data.copies import first_equals


def audited(frame, **spec):
    return load("t", {"data": frame, "target": "kind"} | spec)


def test_the_overview(trees, said):
    text = said(audited(trees[:50].assign(flat=1.0, b=trees.b.mask(trees.index < 2))))
    for fact in ["50 cases, 4 features, 3 classes", "elm (16)", "34.0%", "every case: 'flat'", "2 in 'b'"]:
        assert fact in text


def test_clean_data_gets_details_only(trees):
    data = audited(trees)
    assert ({note.level for note in data.notes}, data.units) == ({"detail"}, None)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("n", np.arange(60)),
        ("n", np.arange(60, 0, -1)),
        ("n", np.arange(60) * 3 // 2),
        ("n", np.arange(60) * 7 % 60),
        ("sample_id", np.arange(60) * 7 % 60 * 1013),
        ("Unnamed: 0", np.arange(60) % 7),
        ("visit_date", 45000 + np.arange(60) // 2),
        ("code", [f"p{i}" for i in range(60)]),
        ("comment", [f"seen near the {i % 50}th gate" for i in range(60)]),
    ],
)
def test_columns_that_name_rows_are_left_out_unless_kept(trees, said, name, values):
    trees.insert(0, name, values)
    assert (data := audited(trees)).columns == ("a", "b", "c")
    assert f"Left out {name!r}" in said(data, "notice")
    assert audited(trees, keep=name).columns[0] == name


@pytest.mark.parametrize("values", [np.arange(60) ** 2, np.arange(60) * 7 % 60 * 1013, np.arange(60) // 2])
def test_whole_measurements_stay_even_if_sorted_or_all_different(trees, values):
    assert "mass" in audited(trees.assign(mass=values)).columns


@given(arrays(float, (12, 3), elements=st.sampled_from([0.0, -0.0, 1.0, -1.0, np.nan, -np.nan])))
def test_equal_cases_are_those_that_a_plain_search_finds(X):
    plain = [next(j for j in range(12) if np.array_equal(X[j], row, equal_nan=True)) for row in X]
    assert first_equals(X).tolist() == plain


def test_copies_stay_together(trees, said):
    data = audited(pd.concat([trees] * 3))
    assert data.units.tolist() == list(range(60)) * 3
    assert "120 cases. They count as copies" in said(data, "notice")
    assert audited(pd.concat([trees] * 3), duplicates="independent").units is None


@pytest.mark.parametrize("one_hot", [False, True])
def test_a_few_answers_repeat_by_chance(said, one_hot):
    answers = pd.DataFrame(np.random.default_rng(0).choice(["x", "y", "z"], (300, 4)), columns=list("abcd"))
    frame = (pd.get_dummies(answers) if one_hot else answers).assign(kind=answers.a == answers.b)
    assert (data := audited(frame)).units is None
    assert "independent cases" in said(data)
    assert audited(frame, duplicates="together").units.max() + 1 == len(answers.drop_duplicates())


def test_copied_answers_to_many_questions_are_copies():
    X = np.random.default_rng(0).integers(2, size=(50, 16))
    assert load("t", {"X": np.tile(X, (4, 1)), "y": list("ab") * 100}).units.max() == 49


def test_a_copy_joins_two_groups(trees):
    trees.iloc[59, :3] = trees.iloc[0, :3]
    data = audited(trees.assign(site=np.arange(60) // 10), group="site")
    assert data.units[::10].tolist() == [0, 1, 2, 3, 4, 0]
    assert "site" not in data.columns


def test_a_case_that_every_group_has_does_not_merge_them_all(trees, said):
    trees.iloc[::10, :3] = 0
    data = audited(trees.assign(site=np.arange(60) // 10), group="site")
    assert data.units.max() == 5
    assert "Copies link most groups" in said(data, "caution")


def test_groups_that_leave_nothing_to_learn_from(trees, said):
    assert "one group" in said(audited(trees.assign(site=trees.kind), group="site"), "caution")
    with pytest.raises(UserError, match="in one group"):
        audited(trees.assign(site="here"), group="site")


@pytest.mark.parametrize(
    "leak",
    [
        lambda t: t.kind.map({"oak": 5, "ash": 0, "elm": 9}) + t.a / 10,
        lambda t: t.kind.map({"oak": 1, "ash": 2, "elm": 3}),
        lambda t: (t.index % 4).astype(str) + "-" + t.kind,
    ],
)
def test_a_feature_that_gives_the_label_away_is_named_and_kept(trees, said, leak):
    data = audited(trees.assign(leak=leak(trees)))
    assert "from 'leak' alone" in said(data, "caution")
    assert "leak" in data.columns


def test_neither_noise_nor_a_good_feature_is_called_a_giveaway(said):
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    X = rng.normal(size=(60, 5000))
    X[:, 0] += 2 * y
    assert not said(load("t", {"X": X, "y": y}), "caution")


def test_slips_in_labels_are_pointed_out(trees, said):
    trees.loc[0, "kind"] = "Oak."
    assert "'Oak.' and 'oak'" in said(audited(trees), "notice")
