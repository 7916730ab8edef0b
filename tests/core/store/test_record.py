import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from classlab import UserError
from classlab.plan.manifest import describe
from classlab.plan.planner import plan
from classlab.store import database
from classlab.store.studies import add_study, read_study
from classlab.study.compose import Request
from classlab.study.study import studies
from classlab.workflow.final_fit import final_model
from classlab.workflow.fitting import Resources, fit_missing


def stored(out, *arguments):
    study = describe(plan(studies(Request.of(arguments, {}, (), False))[0]))
    with database.opened(out, create=True) as record:
        return read_study(record, out, study.name, add_study(record, out, study))


@pytest.mark.parametrize(
    "harm",
    [
        Path.unlink,
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:999]),
        lambda path: path.write_bytes(path.read_bytes()[:5000] + bytes(9) + path.read_bytes()[5009:]),
    ],
)
def test_a_damaged_copy_of_the_data_is_named_and_running_again_mends_it(tmp_path, harm):
    X = stored(tmp_path, "method=lda").datasets["wine"].X
    harm(next(tmp_path.glob("record.data/*")))
    with database.opened(tmp_path) as record, pytest.raises(UserError, match="Run the study's line again"):
        read_study(record, tmp_path, "wine", 1)
    assert (stored(tmp_path, "method=lda").datasets["wine"].X == X).all()


def test_fit_makes_the_method_that_was_scored_or_none(tmp_path, monkeypatch):
    monkeypatch.setenv("DISTANCE", "cosine")
    study = stored(
        tmp_path, {"dataset": "wine", "method": {"m": {"knn": {"distance": "${oc.env:DISTANCE}"}}}}
    )
    assert b"cosine" not in (tmp_path / "record.db").read_bytes()
    assert type(final_model(study, "wine", "m").steps[0][1].distance).__name__ == "Cosine"
    monkeypatch.setenv("DISTANCE", "euclidean")
    with pytest.raises(UserError, match=r"another value of \$\{oc.env:DISTANCE\}"):
        final_model(study, "wine", "m")


def test_fit_keeps_the_seed_and_the_metric_that_were_used(tmp_path, monkeypatch):
    monkeypatch.setenv("METRIC", "kappa")
    study = stored(tmp_path, {"dataset": "wine", "method": "lda", "metric": "${oc.env:METRIC}"})
    monkeypatch.delenv("METRIC")
    assert final_model(study, "wine", "lda").provenance["metric"] == "kappa"


def test_splits_in_time_come_back_with_their_gaps(tmp_path):
    [first, *_] = stored(tmp_path, "method=lda", "protocol=blocked", "protocol.gap=4").blocks[0].splits
    assert len(first.train) + len(first.test) == 178 - 5 * 4


def test_a_record_of_format_1_takes_new_studies_and_keeps_its_own(tmp_path):
    out = shutil.copytree(Path(__file__).parents[2] / "samples/record-1", tmp_path / "results")
    with database.opened(out) as record:
        before = [
            fit.predictions.tolist() for fit in read_study(record, out, "wine", 1).blocks[0].rows[0].fits()
        ]
    stored(out, "method=lda")
    with database.opened(out) as record:
        assert record.execute("PRAGMA user_version").fetchone() == (2,)
        after = read_study(record, out, "wine", 1).blocks[0].rows[0].fits()
    assert [fit.predictions.tolist() for fit in after] == before


def test_another_programs_database_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "record.db")) as theirs:
        theirs.execute("CREATE TABLE patients (name)")
    with pytest.raises(UserError, match="another program"):
        database.connect(tmp_path, create=True)


def test_fit_leaves_a_test_part_out_unless_asked(tmp_path, rng):
    for name in ("train", "test"):
        rows = (f"{rng.normal()},{rng.normal()},{'ab'[i % 2]}\n" for i in range(60))
        (tmp_path / f"{name}.csv").write_text("x,z,label\n" + "".join(rows))
    entry = {"path": str(tmp_path / "train.csv"), "test_path": str(tmp_path / "test.csv"), "target": "label"}
    study = stored(tmp_path, {"dataset": {"d": entry}, "method": {"m": {"knn": {"k": 1}}}})
    X, y = study.datasets["d"].X[60:], study.datasets["d"].y[60:]
    assert final_model(study, "d", "m").score(X, y) < 0.7
    assert final_model(study, "d", "m", with_test=True).score(X, y) == 1


def test_a_failure_does_not_quote_a_value_from_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("TOKEN", "hunter22")
    steps = {"SimpleImputer": {"strategy": "constant", "fill_value": "${oc.env:TOKEN}"}, "lda": {}}
    study = studies(Request.of([{"dataset": "wine", "method": {"m": steps}}], {}, (), False))[0]
    with database.opened(tmp_path, create=True) as record:
        fit_missing(record, plan(study), Resources(1))
        [(message,), *_] = record.execute("SELECT message FROM failures")
    assert "TOKEN" in message
    assert b"hunter22" not in (tmp_path / "record.db").read_bytes()
