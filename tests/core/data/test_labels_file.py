import numpy as np
import pandas as pd
import pytest

from classlab import UserError
from classlab.data import load, read_new

IDS = [f"s{i}" for i in range(60)]


@pytest.fixture
def save(tmp_path):
    def run(name, frame, **options):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        frame.to_csv(tmp_path / name, **{"index": False} | options)
        return tmp_path / name

    return run


@pytest.fixture
def values(trees):
    return trees.drop(columns="kind").set_axis(pd.Index(IDS, name="sample"))


@pytest.fixture
def labels(trees):
    return pd.DataFrame({"sample": IDS, "kind": trees["kind"]}).sample(frac=1, random_state=0)


@pytest.mark.parametrize("key", ["sample", "Sample", "specimen"])
@pytest.mark.parametrize("in_columns", [False, True])
@pytest.mark.parametrize("target", ["kind", None])
def test_labels_are_joined_on_the_id(save, trees, values, labels, key, in_columns, target):
    path = save("x.csv", values.T if in_columns else values, index=True)
    second = save("y.csv", labels.rename(columns={"sample": key})[["kind", key][:: 1 if in_columns else -1]])
    data = load("t", {"path": path, "labels": second, "target": target})
    assert (data.columns, data.X.tolist()) == (("a", "b", "c"), values.to_numpy().tolist())
    assert (data.y.tolist(), data.ids.tolist()) == (trees["kind"].tolist(), IDS)


def test_new_cases_come_in_columns_or_in_rows(save, values, labels):
    genes = values.T.assign(about=["kinase", "", "receptor"])
    data = load("t", {"path": save("x.csv", genes, index=True), "labels": save("y.csv", labels)})
    for frame in (values[:2].T[::-1], values[:2]):
        new = read_new(save("new.csv", frame, index=True), data.reading)
        assert (new.X.tolist(), list(new.about["sample"])) == (data.X[:2].tolist(), IDS[:2])


def test_groups_features_and_cases_with_no_label(save, values, labels, said):
    labels = labels.assign(site=labels.index // 12, age=labels.index * 7 % 11 + 0.5).drop([0, 1])
    entry = {"path": save("x.csv", values, index=True), "labels": save("y.csv", labels)}
    data = load("t", entry | {"target": "kind", "group": "site"})
    assert (data.columns, data.groups.tolist()) == (
        ("a", "b", "c", "age"),
        [str(i // 12) for i in range(2, 60)],
    )
    assert "2 rows with no label" in said(data)
    new = read_new(entry["path"], data.reading, labels=entry["labels"])
    assert new.X["age"][2:].tolist() == data.X[:, 3].tolist()


def test_rows_that_share_a_label_s_id_stay_together(save, values, labels):
    path = save("x.csv", values.assign(sample=np.repeat(IDS[:20], 3)))
    data = load("t", {"path": path, "labels": save("y.csv", labels), "target": "kind"})
    assert (data.columns, data.groups.tolist()) == (("a", "b", "c"), np.repeat(IDS[:20], 3).tolist())


def test_both_parts_find_their_labels(save, trees, values, labels):
    train, test = save("a.csv", values[:40].T, index=True), save("b.csv", values[40:].T, index=True)
    data = load("t", {"path": train, "test_path": test, "labels": save("y.csv", labels)})
    assert (data.y.tolist(), data.X.tolist()) == (trees["kind"].tolist(), values.to_numpy().tolist())


@pytest.mark.parametrize("form", ["{}", "{}.csv"])
def test_the_files_of_a_folder(save, tmp_path, values, form):
    for i in range(6):
        save(f"series/r{i}.csv", values[10 * i : 10 * i + 10])
    labels = pd.DataFrame({"file": [form.format(f"r{i}") for i in range(6)], "kind": list("aabbab")})
    data = load("t", {"path": tmp_path / "series", "labels": save("series/y.csv", labels[::-1])})
    assert (data.X.shape, data.y.tolist()) == ((6, 3, 10), list("aabbab"))


def test_the_cases_of_a_long_table(save, trees, values, labels):
    path = save("x.csv", values.assign(trial=np.repeat(IDS[:6], 10)))
    data = load("t", {"path": path, "case": "trial", "labels": save("y.csv", labels), "target": "kind"})
    assert (data.X.shape, data.y.tolist()) == ((6, 3, 10), trees["kind"][:6].tolist())


def test_labels_with_no_ids_go_by_order(save, tmp_path, trees, values):
    np.save(tmp_path / "x.npy", values)
    for path in (save("x.csv", values), tmp_path / "x.npy"):
        data = load("t", {"path": path, "labels": save("y.txt", trees["kind"], header=False)})
        assert (data.X.tolist(), data.y.tolist()) == (values.to_numpy().tolist(), trees["kind"].tolist())
        with pytest.raises(UserError, match="59 labels and no ids"):
            load("t", {"path": path, "labels": save("y.txt", trees["kind"][1:])})


def test_row_numbers_are_no_ids(save, trees, values, labels):
    path = save("x.csv", values.reset_index(), index=True)
    data = load("t", {"path": path, "labels": save("y.csv", labels.reset_index(drop=True), index=True)})
    assert data.y.tolist() == trees["kind"].tolist()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda y: y.assign(sample=y["sample"].str.upper()), "are not those of x.csv"),
        (lambda y: pd.concat([y, y[:1].assign(kind="fir")]), "line 62 has the id .* again"),
        (lambda y: y.assign(tube=IDS), "pair the rows differently"),
    ],
)
def test_ids_that_settle_nothing_are_refused(save, values, labels, change, message):
    path = save("x.csv", values.assign(tube=IDS), index=True)
    with pytest.raises(UserError, match=message):
        load("t", {"path": path, "labels": save("y.csv", change(labels)), "target": "kind"})
