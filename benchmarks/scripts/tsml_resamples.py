"""Resamples of the folder `archive` with tsml-eval, in one process so that it imports and compiles once.

python tsml_resamples.py N_RESAMPLES CLASSIFIER...
"""

import os
import sys
from itertools import product
from pathlib import Path

os.environ["MEMRECORD_INTERVAL"] = "0.05"  # By default it sleeps 5 s in every fit, to record its memory.

from tsml_eval.experiments import get_classifier_by_name, load_and_run_classification_experiment

n_resamples, *classifiers = sys.argv[1:]
for folder, name, resample in product(Path("archive").iterdir(), classifiers, range(int(n_resamples))):
    classifier = get_classifier_by_name(name, random_state=resample)
    load_and_run_classification_experiment(
        "archive", "results", folder.name, classifier, name, resample, benchmark_time=False
    )
