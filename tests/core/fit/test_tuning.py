import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import Pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import classlab


@pytest.mark.parametrize(
    "line",
    [
        "dataset=leaf method=[crc,scrc,slrc,kcrc,eprocrc,knn,lda]",
        "dataset=wine method=[ssrc,nrc] method.ssrc.src.lam=tune method.ssrc.spherical.alpha={tune:[0.5,1]}",
        "dataset=wine method=[svm,chain_svm,logistic]",
        "dataset=wine method=[scrc,knn] metric=roc_auc",
        "dataset=lp3 method=[ssa_kl,dtw_knn,martin_knn,bag_of_systems] method.dtw_knn.knn.k=tune",
    ],
)
def test_the_short_cuts_give_the_plain_routes_values_and_predictions(planned, fitted, line):
    plan = planned(*line.split(), "protocol.repeats=2")
    quick, plain = fitted(plan), fitted(plan, shortcuts=False)
    assert any(fit.tuned for fit in quick.values())
    for key, fit in quick.items():
        assert fit.tuned == plain[key].tuned
        np.testing.assert_array_equal(fit.predictions, plain[key].predictions)


def test_tuning_picks_what_scikit_learns_grid_search_picks():
    leaf = classlab.load("leaf")
    folds = list(StratifiedKFold(4, shuffle=True, random_state=0).split(leaf.X, leaf.y))
    alphas, lams = [0.2, 1.0, 1.9], [10.0, 0.1, 1e-3]
    steps = {"minmax": {}, "euler": {"alpha": {"tune": alphas}}, "crc": {"lam": {"tune": lams}}}
    ours = classlab.method(steps, cv=folds).fit(leaf.X, leaf.y)
    pipeline = Pipeline([(name, classlab.create(name)) for name in steps])
    theirs = GridSearchCV(pipeline, {"euler__alpha": alphas, "crc__lam": lams}, cv=folds).fit(leaf.X, leaf.y)
    assert ours.tuned_ == {key.replace("__", "."): value for key, value in theirs.best_params_.items()}
    np.testing.assert_array_equal(ours.predict(leaf.X), theirs.predict(leaf.X))


def test_a_range_is_searched_within_its_ends_and_the_same_way_each_time(planned, fitted):
    line = "dataset=leaf method=crc method.crc.crc.lam={between:[1e-4,1e4],log:true} trials=12"
    line += " protocol.repeats=2"
    first, second = ([f.tuned["crc.lam"] for f in fitted(planned(*line.split())).values()] for _ in range(2))
    assert first == second
    assert all(1e-4 <= lam < 1 for lam in first)


def test_a_choice_at_the_end_of_its_grid_is_noted(planned, fitted):
    plan = planned(
        "dataset=leaf", "method=scrc", "method.scrc.crc.lam={tune:[2,10,100]}", "protocol.repeats=1"
    )
    assert [fit.edges for fit in fitted(plan).values()] == [{"crc.lam": "lowest"}]


def test_a_choice_that_no_wider_grid_could_pass_is_not(planned, fitted):
    plan = planned("dataset=leaf", "method=knn", "method.knn.knn.k={tune:[1,100,200]}", "protocol.repeats=1")
    assert [(fit.tuned["knn.k"], fit.edges) for fit in fitted(plan).values()] == [(1, {})]


def test_any_scikit_learn_estimator_answers_to_its_class_name_and_is_seeded(planned, fitted):
    study = {
        "dataset": "wine",
        "method": {"m": {"RobustScaler": {}, "RandomForestClassifier": {"n_estimators": 3}}},
    }
    first, second = (next(iter(fitted(planned(study, "protocol.repeats=1")).values())) for _ in range(2))
    np.testing.assert_array_equal(first.scores, second.scores)


@parametrize_with_checks([classlab.method("lda")])
def test_a_whole_method_is_an_exact_estimator(estimator, check):
    check(estimator)
