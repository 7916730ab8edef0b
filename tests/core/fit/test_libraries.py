"""Other libraries' estimators, by name and as objects."""

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as with_samplers
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import classlab
from classlab import UserError
from classlab.plan.manifest import describe
from classlab.plan.planner import plan
from classlab.study.compose import Request
from classlab.study.study import studies
from classlab.workflow.final_fit import final_model


def logistic():
    return make_pipeline(StandardScaler(), LogisticRegression())


def vote():
    return VotingClassifier([(name, RandomForestClassifier(5)) for name in "ab"], voting="soft")


METHODS = {
    "xgboost": ("wine", {"XGBClassifier": {"n_estimators": 10}}),
    "lightgbm": ("wine", {"lightgbm/LGBMClassifier": {"n_estimators": 10}}),
    "smote": ("wine", {"standard": {}, "SMOTE": {}, "lda": {}}),
    "smote in a pipeline": ("wine", with_samplers(StandardScaler(), SMOTE(), GaussianNB())),
    "calibrated pipeline": ("wine", CalibratedClassifierCV(logistic(), cv=2)),
    "searched pipeline": ("wine", GridSearchCV(logistic(), {"logisticregression__C": [0.1, 1]}, cv=2)),
    "calibrated series": ("lp1", CalibratedClassifierCV(classlab.create("ssa_kl"), method="isotonic", cv=2)),
    "pls": ("wine", {"PLSRegression": {"n_components": 2}, "lda": {}}),
    "selection": ("wine", {"SelectKBest": {"k": 5}, "lda": {}}),
    "vote": ("wine", vote()),
    "vote by name": ("wine", {"VotingClassifier": {"estimators": ["lda", {"knn": {"k": 3}}, "GaussianNB"]}}),
    "a whole method": ("wine", classlab.method("lda")),
}


@pytest.mark.parametrize(("dataset", "method"), METHODS.values(), ids=METHODS)
def test_it_is_scored_keyed_and_saved(planned, fitted, tmp_path, dataset, method):
    first, again = (
        planned({"dataset": dataset, "method": {"m": method}}, "protocol.repeats=1") for _ in "12"
    )
    assert (first.keys(), first.notes) == (again.keys(), [])
    data, test = classlab.load(dataset), first.datasets[0].splits[0].splits[0].test
    [fit] = fitted(first).values()
    assert (fit.predictions == data.codes[test]).mean() > 0.65
    assert not np.isnan(fit.held_out).any()
    final_model(describe(first), dataset, "m").save(tmp_path / "m.model")
    assert classlab.load_model(tmp_path / "m.model").score(data.X, data.y) > 0.8


def test_estimators_inside_a_vote_get_seeds_of_their_own():
    wine = classlab.load("wine")
    first, again = (classlab.method(vote()).fit(wine.X, wine.y).steps_[0][1].estimators_ for _ in "12")
    assert [forest.random_state for forest in first] == [forest.random_state for forest in again]
    assert first[0].random_state != first[1].random_state


def test_xgboost_copes_with_a_class_that_a_training_side_lacks(rng):
    y = np.array(["a"] + ["b", "c"] * 20)
    X = rng.normal(size=(41, 2)) + 9 * (y == "c")[:, None]
    method = classlab.method({"XGBClassifier": {"n_estimators": 5}}).fit(X, y)
    assert method.predict(X)[1:].tolist() == y[1:].tolist()


def test_a_column_transformer_gets_the_frame_whose_columns_it_names(planned, fitted, rng):
    table = pd.DataFrame({"soil": ["clay", "sand"] * 20, "size": rng.random(40), "tree": ["ash", "elm"] * 20})
    method = make_pipeline(make_column_transformer((OneHotEncoder(), ["soil"])), LogisticRegression())
    [fit] = fitted(
        planned({"method": {"m": method}}, "protocol.repeats=1", data=table, target="tree")
    ).values()
    assert fit.scores.max(axis=1).min() > 0.9


@pytest.mark.parametrize(
    ("method", "key", "name"),
    [
        (LogisticRegression(), "C", "LogisticRegression.C"),
        (LogisticRegression(), "LogisticRegression.C", "LogisticRegression.C"),
        (logistic(), "logisticregression.C", "logisticregression.C"),
        ({"last": LogisticRegression()}, "last.C", "last.C"),
        (CalibratedClassifierCV(LogisticRegression()), "estimator.C", "CalibratedClassifierCV.estimator.C"),
    ],
)
def test_an_objects_parameter_can_be_swept(method, key, name):
    request = Request.of([{"dataset": "wine", "method": {"m": method}}, f"method.m.{key}=2,3"], {}, (), True)
    assert [m.parameters[name] for m in describe(plan(studies(request)[0])).methods.values()] == [2, 3]


def test_what_cannot_be_saved_is_said_before_any_fit(planned):
    class Mine(GaussianNB):
        pass

    study = planned({"dataset": "wine", "method": {"m": Mine()}})
    assert "m can be scored, but not saved" in study.notes[0]
    with pytest.raises(UserError, match="Mine, which is code"):
        final_model(describe(study), "wine", "m")


def test_a_series_classifier_of_aeon_is_given_series(planned, fitted):
    pytest.importorskip("aeon")
    study = {"dataset": "lp1", "method": {"m": {"aeon/KNeighborsTimeSeriesClassifier": {}}}}
    assert len(fitted(planned(study, "protocol.repeats=1"))) == 1


def test_a_class_of_a_library_that_is_not_installed_is_answered_with_its_name(planned):
    with pytest.raises(UserError, match=r"tabpfn.*install that"):
        planned({"dataset": "wine", "method": {"m": {"tabpfn/NoSuchClassifier": {}}}})


def test_features_keep_their_names_through_the_steps(rng):
    table = pd.DataFrame({"soil": ["clay", "sand"] * 20, "size": rng.random(40), "age": rng.random(40)})
    steps = {"standard": {}, "SMOTE": {}, "SelectKBest": {"k": 1}, "lda": {}}
    [name] = classlab.method(steps).fit(table, [0, 1] * 20).classifier_features_
    assert name.startswith("soil")


@pytest.mark.parametrize("name", ["KMeans", "LinearRegression", "IsolationForest"])
def test_what_predicts_no_label_cannot_end_a_method(planned, name):
    with pytest.raises(UserError, match=r"no classifier|Unknown component"):
        planned({"dataset": "wine", "method": {"m": {name: {}}}})
