"""New data that is not like the old is named, and data that is like it passes in silence."""

import numpy as np
import pandas as pd
import pytest

import classlab
from classlab.data import read_new
from classlab.data.profile import Profile, measures


def reader(*source, **options):
    data = classlab.load(*source, **options)
    profile = Profile.of(data.X, data.codes, data.units, data.order)

    def read(new):
        cases = read_new(new, data.reading, profile)
        return cases.about["warning"], " ".join(note.text for note in cases.notes)

    return read


def patients(rng, n_cases):
    is_sick = rng.random(n_cases) < 0.3
    columns = {
        "height": rng.normal(170, 9, n_cases),
        "pulse": rng.normal(70 + 25 * is_sick, 8),
        "enzyme": rng.lognormal(0, 0.8, n_cases),
        "age": np.where(rng.random(n_cases) < 0.1, np.nan, rng.uniform(20, 80, n_cases).round()),
    }
    return pd.DataFrame(columns).assign(kind=np.where(is_sick, "sick", "well"))


@pytest.fixture
def read(rng):
    return reader(patients(rng, 300), target="kind")


@pytest.mark.parametrize(
    ("change", "said", "marked"),
    [
        (lambda f: {"enzyme": f.enzyme * 10}, "'enzyme' is unlike", {"enzyme"}),
        (lambda f: {"height": f.height / 2.54}, "'height' is unlike", {"height"}),
        (lambda f: {"height": f.height + 12}, "'height' is unlike", {"height"}),
        (lambda f: {"pulse": f.height, "height": f.pulse}, "'height' and 'pulse' seem", {"height", "pulse"}),
        (lambda f: {"age": np.nan}, "40 in 'age'", {"age"}),
    ],
    ids=["larger unit", "smaller unit", "shift", "swap", "emptied"],
)
def test_a_changed_column_is_named_and_its_rows_are_marked(read, rng, change, said, marked):
    new = patients(rng, 40)
    warnings, notes = read(new.assign(**change(new)))
    assert said in notes
    assert {name for name in new if warnings.str.contains(name).any()} == marked
    assert all(warnings.str.contains(name).all() for name in marked)


def test_one_row_in_another_unit_is_marked_alone(read, rng):
    new = patients(rng, 30)
    new.loc[4, "height"] = 1.72
    assert read(new)[0].pipe(lambda w: w[w != ""]).to_dict() == {4: "far outside training in 'height'"}


def test_a_file_of_one_class_is_no_change(read, rng):
    assert (read(patients(rng, 1000).query("kind == 'sick'"))[0] == "").all()


@pytest.mark.parametrize(("n_subjects", "n_visits"), [(30, 1), (300, 1), (12, 25)])
def test_fresh_files_of_any_size_are_rarely_doubted(rng, n_subjects, n_visits):
    def draw(n):
        X = rng.normal(size=(n, 20)).repeat(n_visits, axis=0) + 0.5 * rng.normal(size=(n * n_visits, 20))
        return np.hstack([X[:, :10], np.exp(X[:, 10:] / 2)])

    doubted = []
    for _ in range(15):
        units = np.arange(n_subjects).repeat(n_visits)
        profile = Profile.of(draw(n_subjects), units % 2, units)
        for values in (measures(draw(n)) for n in (1, 3, 10, 100)):
            doubted.append(profile.changed(values).any() or profile.extreme(values).any())
    assert np.mean(doubted) < 0.05


def test_a_channel_in_another_unit_is_named(rng):
    def series(n_cases):
        return rng.normal(size=(n_cases, 3, 50)) * rng.uniform(0.5, 2, (n_cases, 3, 1))

    read = reader(series(80), np.arange(80) % 2)
    assert (read(series(20))[0] == "").all()
    warnings, notes = read(series(20) / [[1], [9.81], [1]])
    assert "'2' is unlike the training data" in notes
    assert warnings.str.endswith("in '2'").all()


def test_a_new_subjects_long_recording_passes_unless_a_channel_has_changed(rng):
    def recording(n_steps, swing):
        steps = rng.normal([0, 0, 1], 0.05) + swing * rng.normal(1, 0.1) * rng.normal(size=(n_steps, 3))
        return pd.DataFrame(steps, columns=list("xyz"))

    parts = [
        recording(1000, swing).assign(who=who, kind=kind)
        for who in "abcdef"
        for kind, swing in (("sit", 0.1), ("run", 0.3))
    ]
    read = reader(pd.concat(parts, ignore_index=True), target="kind", group="who", window=50)
    assert sum((read(recording(10_000, 0.1))[0] != "").any() for _ in range(10)) == 0
    new = recording(2000, 0.1)
    assert "'y' is unlike" in read(new.assign(y=new["y"] / 9.81))[1]
    assert "'x' and 'z' seem to be swapped" in read(new.assign(x=new["z"], z=new["x"]))[1]
