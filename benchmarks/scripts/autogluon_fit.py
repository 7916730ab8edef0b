"""Fits AutoGluon on one table and predicts another, in its own environment. `tables.py` starts it."""

import json
import os
import sys
import tempfile

import pandas as pd
from autogluon.tabular import TabularPredictor


def cpu_seconds():
    return sum(os.times()[:4])


train, test = map(pd.read_csv, sys.argv[1:])
with tempfile.TemporaryDirectory() as folder:
    start = cpu_seconds()
    predictor = TabularPredictor("label", eval_metric="accuracy", path=folder, verbosity=0)
    predictor.fit(train, num_bag_folds=5, num_stack_levels=0, num_cpus=1, fit_strategy="sequential")
    wrong = predictor.predict(test.drop(columns="label")) != test.label
    seconds = cpu_seconds() - start
    print(json.dumps({"seconds": seconds, "error": wrong.mean(), "models": len(predictor.model_names())}))
