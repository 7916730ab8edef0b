"""What a user would write today to tune and save an SVM on a table, and to label new rows with it.

python own_data.py fit FILE TARGET | predict FILE
"""

import sys

import joblib
import pandas as pd


def fit(file, target):
    import mlflow
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    X = pd.read_csv(file)
    y = X.pop(target)
    grid = {"C": [1, 10, 100, 1000], "gamma": [4**k / X.shape[1] for k in range(-2, 4)]}
    model = make_pipeline(StandardScaler(), GridSearchCV(SVC(), grid)).fit(X, y)
    joblib.dump(model, "model.joblib")
    mlflow.set_tracking_uri("sqlite:///mlflow.db")
    mlflow.sklearn.log_model(model, name="model", serialization_format="cloudpickle")


def predict(file):
    X, model = pd.read_csv(file), joblib.load("model.joblib")
    pd.DataFrame({"prediction": model.predict(X[model.feature_names_in_])}).to_csv("labels.csv")


if __name__ == "__main__":
    {"fit": fit, "predict": predict}[sys.argv[1]](*sys.argv[2:])
