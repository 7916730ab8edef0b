import json
import subprocess
import sys

import pandas as pd
import pytest

import classlab
from classlab.plan.manifest import describe
from classlab.plan.planner import plan
from classlab.store import database
from classlab.store.studies import add_study, read_study
from classlab.study.compose import Request
from classlab.study.library import Library
from classlab.study.study import studies
from classlab.workflow.final_fit import final_model

SERIES = {
    "bag_of_systems",
    "channel_forest",
    "channel_stats",
    "dtw_knn",
    "martin_knn",
    "minirocket",
    "multirocket_hydra",
    "pca_ed",
    "quant",
    "shapelets",
    "ssa_kernel",
    "ssa_kl",
    "ssa_kl_knn",
}
TABLE = set(Library.installed().options("method")) - SERIES - {"track_svm"}
PREDICT = """
import classlab, json, pathlib, sys
X = classlab.load(sys.argv[1]).X
paths = pathlib.Path().glob("*.model")
print(json.dumps({path.stem: classlab.load_model(path).predict(X).tolist() for path in paths}))
"""


@pytest.mark.parametrize(
    ("dataset", "methods"),
    [("wine", TABLE), ("lp3", SERIES), ("tracks", {"track_svm"})],
    ids=["table", "series", "tracks"],
)
def test_a_saved_model_predicts_in_a_new_process_as_the_fitted_method_does(tmp_path, dataset, methods):
    [study] = studies(Request(overrides=[f"dataset={dataset}", f"method=[{','.join(sorted(methods))}]"]))
    with database.opened(tmp_path, create=True) as record:
        stored = read_study(record, tmp_path, dataset, add_study(record, tmp_path, describe(plan(study))))
    data, expected = classlab.load(dataset), {}
    for method in methods:
        model = final_model(stored, dataset, method)
        model.save(tmp_path / f"{method}.model")
        expected[method] = model.classes[model.method.answer(data.X, data.columns).predictions].tolist()
    assert (
        json.loads(subprocess.check_output([sys.executable, "-c", PREDICT, dataset], cwd=tmp_path))
        == expected
    )
    accuracies = pd.Series({method: (data.y == labels).mean() for method, labels in expected.items()})
    assert accuracies.drop("majority", errors="ignore").min() > 0.6
