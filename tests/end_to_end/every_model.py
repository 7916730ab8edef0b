"""Writes each model's answers to FILE, having first saved one of every method if the folder has none.

python every_model.py FILE
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import sklearn

import classlab
from classlab.plan.manifest import describe
from classlab.plan.planner import plan
from classlab.study.compose import Request
from classlab.study.library import Library
from classlab.study.study import studies
from classlab.workflow.final_fit import final_model


def save(dataset, method):
    """Whether the method takes this data set."""
    [study] = studies(Request(overrides=[f"dataset={dataset}", f"method={method}", "inner_folds=2"]))
    try:
        model = final_model(describe(plan(study)), dataset, method)
    except classlab.UserError as refusal:
        print(method, "on", dataset, refusal)
        return False
    model.save(Path(f"{dataset}.{method}.model"))
    return True


def answers(path):
    """For the training cases. Arrays are moved a little, so that no method knows them by heart."""
    dataset, method, _ = path.name.split(".")
    X = classlab.load(dataset).X
    if isinstance(X, np.ndarray):
        X = X * np.random.RandomState(0).normal(1, 0.1, X.shape)
    labelled = classlab.load_model(path).label(X)
    scores = labelled.filter(like="score_").assign(prediction=labelled.prediction)
    return scores.melt("prediction").assign(dataset=dataset, method=method, sklearn=sklearn.__version__)


if __name__ == "__main__":
    if not any(Path().glob("*.model")):
        for method in Library.installed().options("method"):
            if not sum(save(dataset, method) for dataset in ("wine", "lp3")):
                save("tracks", method)
    pd.concat(map(answers, sorted(Path().glob("*.model")))).to_csv(sys.argv[1], index=False)
