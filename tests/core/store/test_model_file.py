import io
import json
import os
import pickle
import zipfile
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import sklearn
from scipy import sparse, stats
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.datasets import load_wine
from sklearn.ensemble import (
    BaggingClassifier,
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.feature_selection import RFE, SelectKBest, mutual_info_classif
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV, StratifiedKFold
from sklearn.multiclass import OneVsOneClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler, minmax_scale
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import all_estimators

from classlab import UserError, create, method
from classlab.store.model_file import FORMAT, dumps, is_model, loads, obstacle, read_model, write_model

WINE, CULTIVARS = load_wine(return_X_y=True)
X, y = minmax_scale(WINE)[::4, :6], CULTIVARS[::4]
SAMPLES = Path(__file__).parents[2] / "samples"

pytestmark = pytest.mark.filterwarnings("ignore")


def answer(fitted):
    name = next(m for m in ("predict_proba", "transform", "predict") if hasattr(fitted, m))
    result = getattr(fitted, name)(X)
    return result.toarray() if sparse.issparse(result) else result


def assert_survives(estimator):
    assert obstacle(estimator) is None
    fitted = clone(estimator).fit(X, y)
    np.testing.assert_array_equal(answer(loads(dumps(fitted))), answer(fitted))


def archive(path, members):
    with zipfile.ZipFile(path, "w") as file:
        for name, content in members.items():
            file.writestr(name, content)
    return path


def members_of(source):
    with zipfile.ZipFile(source) as file:
        return {name: file.read(name) for name in file.namelist()}


def with_state(path, state, libraries=None):
    header = {"format": FORMAT, "libraries": libraries or {}}
    return archive(path, {"model.json": json.dumps(header), "fitted.json": json.dumps(state)})


def test_every_default_estimator_of_scikit_learn_that_runs_is_saved():
    n_saved = 0
    for name, cls in all_estimators(["classifier", "transformer"]):
        try:
            estimator = cls()
            quick = {"n_estimators": 3, "max_iter": 5}.items()
            estimator.set_params(**{key: value for key, value in quick if key in estimator.get_params()})
            expected = answer(estimator.fit(X, y))
        except (TypeError, ValueError, AttributeError):  # It needs arguments, text or a kernel.
            continue
        np.testing.assert_allclose(answer(loads(dumps(estimator))), expected, atol=1e-10, err_msg=name)
        n_saved += 1
    assert n_saved >= 85


@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(FunctionTransformer(np.log1p), SelectKBest(mutual_info_classif, k=3), GaussianNB()),
        ColumnTransformer([("first", StandardScaler(), slice(2))], remainder="passthrough"),
        GridSearchCV(
            make_pipeline(StandardScaler(), LogisticRegression()),
            {"logisticregression__C": np.logspace(-1, 1, 2), "standardscaler": [None, StandardScaler()]},
            scoring=make_scorer(f1_score, average="macro"),
            cv=StratifiedKFold(2),
        ),
        RandomizedSearchCV(LogisticRegression(), {"C": stats.loguniform(0.1, 10)}, n_iter=2, cv=2),
        CalibratedClassifierCV(GaussianNB(), method="isotonic", cv=2),
        StackingClassifier([("a", GaussianNB()), ("b", create("lda"))], cv=2),
        CalibratedClassifierCV(method({"standard": {}, "knn": {"k": {"tune": [1, 3]}}}, inner_folds=2), cv=2),
        RFE(LogisticRegression(class_weight={0: 2, 1: 1, 2: 1})),
        OneVsOneClassifier(DecisionTreeClassifier(random_state=np.random.RandomState(0))),
        BaggingClassifier(max_features=0.5, n_estimators=2),
        KNeighborsClassifier(algorithm="ball_tree", metric="seuclidean", metric_params={"V": X.var(axis=0)}),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_compound_estimators_are_saved(estimator):
    assert_survives(estimator)


def test_boosting_with_categories_is_saved():
    X = np.column_stack([np.arange(90) % 5, np.arange(90)])
    fitted = HistGradientBoostingClassifier(max_iter=3, categorical_features=[0]).fit(X, X[:, 0] % 2)
    np.testing.assert_array_equal(loads(dumps(fitted)).predict_proba(X), fitted.predict_proba(X))


BOOSTERS = {
    "xgboost": ("XGBClassifier", {"n_jobs": 1}),
    "lightgbm": ("LGBMClassifier", {"n_jobs": 1, "verbose": -1, "min_child_samples": 2}),
    "catboost": ("CatBoostClassifier", {"thread_count": 1, "verbose": 0, "allow_writing_files": False}),
}


@pytest.mark.parametrize("library", BOOSTERS)
@pytest.mark.parametrize(
    "wrap",
    [
        lambda booster: booster,
        lambda booster: make_pipeline(StandardScaler(), booster),
        lambda booster: VotingClassifier([("a", booster), ("b", GaussianNB())], voting="soft"),
        lambda booster: GridSearchCV(booster, {"max_depth": [1, 2]}, cv=2),
        lambda booster: CalibratedClassifierCV(booster, cv=2),
    ],
    ids=["alone", "pipeline", "voting", "grid", "calibrated"],
)
def test_boosting_libraries_are_saved(library, wrap):
    name, values = BOOSTERS[library]
    module = pytest.importorskip(library) if library == "catboost" else import_module(library)
    assert_survives(wrap(getattr(module, name)(n_estimators=3, **values)))


def test_a_pipeline_with_a_sampler_is_saved():
    from imblearn.ensemble import BalancedRandomForestClassifier
    from imblearn.over_sampling import SMOTE
    from imblearn.pipeline import make_pipeline

    assert_survives(make_pipeline(SMOTE(), BalancedRandomForestClassifier(3)))


def test_an_interval_forest_of_aeon_is_saved():
    intervals = pytest.importorskip("aeon.classification.interval_based")
    fitted = intervals.TimeSeriesForestClassifier(n_estimators=2).fit(X, y)
    np.testing.assert_array_equal(answer(loads(dumps(fitted))), answer(fitted))


def test_plain_values_come_back_as_they_were():
    shared = np.asfortranarray(np.arange(6.0).reshape(2, 3))
    values = [
        {1: "a", (2, "b"): None},
        {"array": "x"},
        {3},
        b"\0",
        float("inf"),
        np.str_("é"),
        np.int8(3),
        2**70,
    ]
    back, first, second, ragged = loads(
        dumps([values, shared, shared, np.array([[1], [2, 3]], dtype=object)])
    )
    assert (back, list(map(type, back))) == (values, list(map(type, values)))
    assert (first is second, first.flags.f_contiguous, first.flags.writeable) == (True, True, True)
    assert ragged.tolist() == [[1], [2, 3]]


def test_the_same_estimator_gives_the_same_bytes_at_any_time(monkeypatch):
    before = dumps(create("lda").fit(X, y))
    monkeypatch.setattr("time.time", lambda: 2e9)
    assert dumps(create("lda").fit(X, y)) == before


class FromANotebook(GaussianNB):
    pass


@pytest.mark.parametrize(
    ("estimator", "culprit"),
    [
        (make_pipeline(FunctionTransformer(lambda X: X), GaussianNB()), "<lambda>"),
        (SelectKBest(answer), "answer"),
        (VotingClassifier([("a", FromANotebook())]), "FromANotebook"),
        (FunctionTransformer(np.load), "numpy.load"),
    ],
)
def test_what_needs_code_is_named_before_the_fit_and_refused_after(estimator, culprit):
    assert culprit in obstacle(estimator)
    with pytest.raises(UserError, match=f"cannot be saved, since it holds .*{culprit}"):
        dumps(estimator)


@pytest.mark.parametrize(
    "state",
    [
        *({"name": name} for name in ("os.system", "builtins.eval", "pickle.loads", "numpy.load")),
        {"name": "sklearn.datasets._openml.fetch_openml"},
        {"name": "sklearn.metrics.pairwise.Parallel"},
        {"class": "subprocess.Popen", "state": None},
        {"class": "sklearn.utils.parallel.Parallel", "state": None},
        {"class": "sklearn.tree._tree.Tree", "state": None},
        {"class": "sklearn.feature_extraction.text.CountVectorizer", "state": None},
        {"class": "classlab.registry.Entry", "state": None},
    ],
    ids=lambda state: next(iter(state.values())),
)
def test_what_no_model_needs_is_not_loaded(tmp_path, state):
    with pytest.raises(UserError, match="neither data nor an estimator"):
        read_model(with_state(tmp_path / "a.model", state))


def test_a_format_1_model_that_names_a_function_is_not_loaded(tmp_path):
    schema = {"__loader__": "FunctionNode", "__module__": "posix", "__class__": "system"}
    steps = archive(io.BytesIO(), {"schema.json": json.dumps(schema)}).getvalue()
    with pytest.raises(UserError, match="neither data nor an estimator"):
        read_model(archive(tmp_path / "a.model", {"model.json": '{"format": 1}', "steps.skops": steps}))


def test_a_pickle_is_not_unpickled(tmp_path):
    class Leaves:
        def __reduce__(self):
            return os.mkdir, (tmp_path / "trace",)

    (tmp_path / "a.model").write_bytes(pickle.dumps(Leaves()))
    np.save(array := io.BytesIO(), np.array([Leaves()]))
    members = members_of(with_state(tmp_path / "b.model", {"array": "0.npy"})) | {"0.npy": array.getvalue()}
    for path in (tmp_path / "a.model", archive(tmp_path / "b.model", members)):
        with pytest.raises(UserError, match="not a model file"):
            read_model(path)
    assert not (tmp_path / "trace").exists()


def with_first_node_changed(source, field, value):
    """The members of an archive, with one wrong index in each tree."""
    members = members_of(source)
    for name in [name for name in members if name.endswith(".npy")]:
        array = np.load(io.BytesIO(members[name]))
        if field in (array.dtype.names or ()):
            array[field][0] = value
            np.save(buffer := io.BytesIO(), array)
            members[name] = buffer.getvalue()
    return archive(io.BytesIO(), members).getvalue()


@pytest.mark.parametrize(
    ("estimator", "field", "value"),
    [
        (DecisionTreeClassifier(), "left_child", 10**6),
        (DecisionTreeClassifier(), "right_child", -1),
        (ExtraTreesClassifier(2), "right_child", 0),
        (GradientBoostingClassifier(n_estimators=2), "feature", 6),
        (HistGradientBoostingClassifier(max_iter=2), "left", 10**6),
        (HistGradientBoostingClassifier(max_iter=2), "feature_idx", -1),
        (HistGradientBoostingClassifier(max_iter=2), "is_categorical", 1),
    ],
)
def test_a_tree_with_a_wrong_index_is_refused(estimator, field, value):
    content = with_first_node_changed(io.BytesIO(dumps(estimator.fit(X, y))), field, value)
    with pytest.raises(UserError, match="a tree in it points outside"):
        loads(content)


def test_a_forest_may_not_read_more_features_than_it_asks_for():
    forest = ExtraTreesClassifier(2).fit(X, y)
    forest.n_features_in_ = 1
    with pytest.raises(UserError, match="a tree in it points outside"):
        loads(dumps(forest))


def test_another_version_of_a_library_is_named_only_where_it_matters(tmp_path, caplog, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sklearn, "__version__", "1.2.3")
        write_model(tmp_path / "ours.model", {}, create("standard").fit(X))
        write_model(tmp_path / "theirs.model", {}, StandardScaler().fit(X))
    read_model(tmp_path / "ours.model")
    assert not caplog.messages
    read_model(tmp_path / "theirs.model")
    assert "fitted with scikit-learn 1.2.3" in caplog.text
    gone = {"class": "sklearn.tree.RemovedSince", "state": None}
    with pytest.raises(UserError, match=r"needs scikit-learn 1\.2\.3"):
        read_model(with_state(tmp_path / "gone.model", gone, {"scikit-learn": "1.2.3"}))


def test_only_a_model_is_replaced(tmp_path):
    write_model(path := tmp_path / "a.model", {}, [1])
    write_model(path, {}, [np.arange(2)])
    assert is_model(path)
    before = archive(path, members_of(path) | {"notes.txt": "mine"}).read_bytes()
    with pytest.raises(UserError, match="left alone"):
        write_model(path, {}, [3])
    assert path.read_bytes() == before


def test_a_newer_format_is_refused(tmp_path):
    with pytest.raises(UserError, match="Upgrade classlab"):
        read_model(archive(tmp_path / "a.model", {"model.json": json.dumps({"format": FORMAT + 1})}))
