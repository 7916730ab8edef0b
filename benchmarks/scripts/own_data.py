"""What a user would write today to compare classifiers on a table, save the best and label new rows.

python own_data.py compare FILE TARGET | fit FILE TARGET | predict FILE
"""

import sys

import joblib
import pandas as pd


def suite(n_features):
    """scikit-learn's forms of the default suite's baselines, with the same grids."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
    from sklearn.linear_model import LogisticRegressionCV
    from sklearn.model_selection import GridSearchCV
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    def scaled(model):
        return make_pipeline(StandardScaler(), model)

    neighbours = {"n_neighbors": [1, 3, 5, 7, 11, 15, 21, 31], "weights": ["uniform", "distance"]}
    machines = {"C": [1, 10, 100, 1000], "gamma": [4**k / n_features for k in range(-2, 4)]}
    return {
        "lda": scaled(
            GridSearchCV(LinearDiscriminantAnalysis("lsqr"), {"shrinkage": [0, 0.01, 0.1, 0.3, 0.6]})
        ),
        "logistic": scaled(LogisticRegressionCV(Cs=[0.01, 0.1, 1, 10, 100], max_iter=1000)),
        "knn": scaled(GridSearchCV(KNeighborsClassifier(), neighbours)),
        "svm": scaled(GridSearchCV(SVC(), machines)),
        "extra_trees": ExtraTreesClassifier(300, random_state=0),
        "gradient_boosting": HistGradientBoostingClassifier(
            min_samples_leaf=5, max_features=0.3, early_stopping=False, random_state=0
        ),
    }


def main(job, file, target=None):
    X = pd.read_csv(file)
    if job == "predict":
        model = joblib.load("model.joblib")
        pd.DataFrame({"prediction": model.predict(X[model.feature_names_in_])}).to_csv("labels.csv")
        return
    import mlflow
    from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

    y, models, scores = X.pop(target), suite(X.shape[1]), {}
    mlflow.set_tracking_uri("sqlite:///mlflow.db")
    if job == "fit":
        joblib.dump(models["svm"].fit(X, y), "model.joblib")
        mlflow.sklearn.log_model(models["svm"], name="model", serialization_format="cloudpickle")
        return
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0)
    for name, model in models.items():
        scores[name] = cross_val_score(model, X, y, cv=folds, n_jobs=-1).mean()
        with mlflow.start_run(run_name=name):
            mlflow.log_metric("accuracy", scores[name])
    pd.Series(scores, name="accuracy").to_csv("summary.csv", index_label="method")


if __name__ == "__main__":
    main(*sys.argv[1:])
