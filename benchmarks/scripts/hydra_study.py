"""The study that a user would write today: Hydra's multirun, NumPy and scikit-learn, an MLflow run a job.

It is given classlab's data and splits as arrays, so that the answers can be compared.
"""

import json
from pathlib import Path

import hydra
import mlflow
import numpy as np
from hydra.core.config_store import ConfigStore
from scipy.linalg import solve
from scipy.optimize import nnls
from sklearn.decomposition import sparse_encode
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import MinMaxScaler, normalize

DEFAULTS = {"dataset": "leaf", "method": "crc", "fraction": 0.8, "alpha": 1.0, "lam": None, "plain": False}
ConfigStore.instance().store("config", DEFAULTS)
LAMS = {"crc": 0.01, "kcrc": 0.01, "src": 0.001, "nrc": 0.0, "procrc": 0.01, "lrc": None}


def parse(method):
    """`ecrc` -> the map `e` and the classifier `crc`."""
    if method.endswith("_unscaled"):
        return "unscaled", method.removesuffix("_unscaled")
    return ("", method) if method in LAMS else (method[0], method[1:])


def mapped(X, polar, alpha):
    a, b = alpha * np.pi * X.clip(0, 1), np.pi * X.clip(0, 1)
    if polar == "e":
        return np.hstack([np.cos(a), np.sin(a)])
    return np.hstack([np.sin(a) * np.cos(b), np.sin(a) * np.sin(b), np.cos(a)]) if polar == "s" else X


def ridge_codes(A, Y, lam):
    n, d = A.shape
    if n > d:
        return solve(A.T @ A + lam * np.eye(d), Y.T, assume_a="pos").T @ A.T
    return solve(A @ A.T + lam * np.eye(n), A @ Y.T, assume_a="pos").T


def misfits(kind, A, members, Y, lam, plain):
    if kind == "kcrc":
        gamma = 0.5 / A.var(axis=0).sum()
        G, B = rbf_kernel(A, gamma=gamma), rbf_kernel(Y, A, gamma=gamma)
        codes = solve(G + lam * np.eye(len(A)), B.T, assume_a="pos").T
        return [((codes[:, i] @ G[np.ix_(i, i)] - 2 * B[:, i]) * codes[:, i]).sum(axis=1) for i in members]
    if kind == "lrc":
        return [np.linalg.norm(Y - ridge_codes(A[i], Y, lam) @ A[i], axis=1) for i in members]
    if kind == "procrc":
        G, K = A @ A.T, len(members)
        system = (1 + 0.1 * (K - 2) / K) * G + lam * np.eye(len(A))
        for i in members:
            system[np.ix_(i, i)] += 0.1 / K * G[np.ix_(i, i)]
        codes = solve(system, A @ Y.T, assume_a="pos").T
        Y = codes @ A
    elif kind == "src":
        codes = sparse_encode(Y, A, algorithm="lasso_lars", alpha=lam)
    elif kind == "nrc":
        codes = np.array([nnls(A.T, case)[0] for case in Y])
    else:
        codes = ridge_codes(A, Y, lam)
    residuals = np.array([np.linalg.norm(Y - codes[:, i] @ A[i], axis=1) for i in members])
    if kind == "crc" and not plain:
        residuals /= [np.linalg.norm(codes[:, i], axis=1) for i in members]
    return residuals


def accuracies(config, X, y, train, test, lams):
    polar, kind = parse(config.method)
    A, Y = X[train], X[test]
    if polar != "unscaled":
        scaler = MinMaxScaler().fit(A)
        A, Y = (mapped(scaler.transform(part), polar, config.alpha) for part in (A, Y))
    if kind != "kcrc":
        A, Y = normalize(A), normalize(Y)
    classes = np.unique(y[train])
    members = [np.flatnonzero(y[train] == label) for label in classes]
    best = [np.argmin(misfits(kind, A, members, Y, lam, config.plain), axis=0) for lam in lams]
    return (classes[np.array(best)] == y[test]).mean(axis=1)


def tuned(config, X, y):
    lams, folds = np.logspace(1, -5, 7), StratifiedKFold(5, shuffle=True, random_state=0).split(X, y)
    return lams[np.mean([accuracies(config, X, y, *fold, lams) for fold in folds], axis=0).argmax()]


@hydra.main(version_base=None, config_name="config")
def main(config):
    data, scores = np.load(f"{config.dataset}.npz"), []
    X, y, lam = data["X"], data["y"], config.lam or LAMS[parse(config.method)[1]]
    for is_test in data[str(config.fraction)]:
        train = ~is_test
        chosen = tuned(config, X[train], y[train]) if lam is None else lam
        scores.append(accuracies(config, X, y, train, is_test, [chosen])[0])
    mlflow.set_tracking_uri("sqlite:///mlflow.db")
    mlflow.set_experiment("study")
    with mlflow.start_run():
        mlflow.log_params(dict(config))
        mlflow.log_metrics({"accuracy": np.mean(scores), "accuracy_sd": np.std(scores)})
    with Path("results.jsonl").open("a") as file:
        print(json.dumps({**config, "accuracy": np.mean(scores)}), file=file)


if __name__ == "__main__":
    main()
