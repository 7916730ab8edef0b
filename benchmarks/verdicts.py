"""Check the verdict's promises on simulated studies whose truth is known, and print Markdown tables.

python benchmarks/verdicts.py [coverage] [calls] [power] [suite] [--studies N] [--only PATTERN] [--seed N]
"""

import argparse
import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from simulations.populations import Population
from simulations.studies import simulate, true_score
from simulations.suite import default_study
from threadpoolctl import threadpool_limits

from classlab.analysis import Verdict
from classlab.analysis.comparison import Comparison
from classlab.metrics import METRICS
from classlab.store.stored import StoredStudy
from classlab.study.protocol import Protocol
from classlab.workflow.final_fit import final_model

DEFAULTS = {
    "30 cases": Population(30, distance=2, n_features=12, bent=True),
    "100 cases": Population(100, distance=1.2, n_features=12, bent=True),
    "300 cases": Population(300, distance=1.2, n_features=12, bent=True),
    "noise, 100 cases": Population(100, distance=0),
    "10 classes, 30 cases": Population(30, 10, distance=4),
    "10 classes, 100 cases": Population(100, 10, distance=3.5, bent=True),
    "10 classes, 300 cases": Population(300, 10, distance=2.5),
    "a 5% class, 100 cases": Population(100, distance=2.5, rare_share=0.05),
    "a 5% class, 300 cases": Population(300, distance=1.8, rare_share=0.05, bent=True),
    "an 8% class, 200 cases": Population(200, distance=1.8, rare_share=0.08),
    "3 sites": Population(120, distance=2.5, dependence="sites", n_groups=3),
    "5 sites": Population(120, 3, distance=3, dependence="sites", n_groups=5),
    "8 subjects": Population(120, distance=2.5, dependence="subjects", n_groups=8),
    "20 subjects": Population(120, distance=1.8, dependence="subjects", n_groups=20),
    "blocked": Population(200, distance=2, dependence="time"),
}
"""These get the default protocol."""
SETTINGS = {name: (population, None) for name, population in DEFAULTS.items()} | {
    "forward": (DEFAULTS["blocked"], Protocol("forward", folds=5)),
    "fixed": (Population(160, n_train=100), None),
    "holdout, half to train": (
        Population(200, 5, 2.5, n_features=40),
        Protocol("holdout", (0.5,), repeats=10),
    ),
    "leave-one-out": (Population(40, distance=2), Protocol("leave_one_out")),
    "each of 6 sites left out": (
        Population(120, distance=2, dependence="sites", n_groups=6),
        Protocol("leave_one_group_out"),
    ),
}
_EQUALS = Population(100, n_features=4, n_views=8)
EQUALS = {
    "100 cases": _EQUALS,
    "noise": replace(_EQUALS, distance=0),
    "4 classes": replace(_EQUALS, n_classes=4, distance=2),
    "a 10% class": replace(_EQUALS, rare_share=0.1),
    "2 methods": replace(_EQUALS, n_views=2),
    "16 subjects": replace(_EQUALS, dependence="subjects", n_groups=16),
    "6 sites": replace(_EQUALS, dependence="sites", n_groups=6),
    "blocked": replace(_EQUALS, n_cases=200, dependence="time"),
}
LEADS = {
    "means, 75%": (1.4, 1.0),
    "7nn, 75%": (1.55, 0.94),
    "1nn, 72%": (1.7, 0.85),
    "tree, 72%": (1.7, 0.88),
    "means, 69%": (1.0, 0.83),
    "1nn, 60%": (1.0, 0.78),
}
"""By the learner and its accuracy: the classes' distance, and what more puts one view 13 points ahead."""


def verdict(study: StoredStudy, metric: str | None = None) -> Verdict:
    return Comparison.of(study, study.blocks[0], metric or study.metric).verdict


def covers(found: Verdict, truth: float) -> bool:
    low, high = found.best_score_interval
    return low <= truth <= high


def coverage(name: str, seeds: range) -> Iterator[dict[str, float]]:
    """How often the interval holds the true score of the saved model. Every other study has a blend."""
    for seed in seeds:
        simulated = simulate(*SETTINGS[name], seed)
        found = {metric: verdict(simulated.stored(metric, with_blend=seed % 2 == 0)) for metric in METRICS}
        yield {METRICS[m].title: covers(v, simulated.truth(v.chosen, m)) for m, v in found.items()}


def calls(name: str, seeds: range) -> Iterator[dict[str, float]]:
    """How often any of some equal methods is called worse."""
    for seed in seeds:
        row = {}
        for learner in ("means", "1nn", "tree"):
            simulated = simulate(EQUALS[name], None, seed, learner)
            for metric in ("accuracy", "balanced_accuracy", "roc_auc"):
                found = verdict(simulated.stored(metric))
                row[f"{learner}, {METRICS[metric].title}"] = len(found.tied_with_best) < len(found.p_values)
        yield row


def power(name: str, seeds: range) -> Iterator[dict[str, float]]:
    """One of 8 methods leads the others, on 300 cases."""
    distance, advantage = LEADS[name]
    population = replace(_EQUALS, n_cases=300, distance=distance, advantage=advantage)
    for seed in seeds:
        study = simulate(population, None, seed, name.partition(",")[0]).stored("accuracy")
        found = Comparison.of(study, study.blocks[0], "accuracy")
        leader, *others = found.scores.values()
        is_worse = [found.standing(method) == "worse" for method in list(found.scores)[1:]]
        yield {
            "gap": leader - np.mean(others),
            "a given method is called": np.mean(is_worse),
            "any is": any(is_worse),
        }


def suite(name: str, seeds: range) -> Iterator[dict[str, float]]:
    """The default suite and metric, against the model that `fit` saves. Other metrics judge its fits."""
    for seed in seeds:
        rng = np.random.default_rng(seed)
        study, fresh = default_study(DEFAULTS[name].sample(rng)), DEFAULTS[name].fresh(rng)
        found = {metric: verdict(study, metric) for metric in METRICS}
        dataset, methods = found[study.metric].dataset, {v.chosen for v in found.values()}
        answers = {method: final_model(study, dataset, method).answer(fresh.X) for method in methods}
        truths = {metric: true_score(metric, fresh.codes, answers[v.chosen]) for metric, v in found.items()}
        own, last = found[study.metric], len(fresh.classes) - 1
        yield {
            "covered": covers(own, truths[study.metric]),
            "covered, all metrics": np.mean([covers(v, truths[metric]) for metric, v in found.items()]),
            "width": np.ptp(own.best_score_interval),
            "expected less true": own.best_score_corrected - truths[study.metric],
            "above chance": own.above_chance,
            "last class found": np.mean(answers[own.chosen].predictions[fresh.codes == last] == last),
        }


TABLES: Mapping[Any, tuple[Mapping[str, Any], int]] = {
    coverage: (SETTINGS, 200),
    calls: (EQUALS, 300),
    power: (LEADS, 200),
    suite: (DEFAULTS, 20),
}
"""Each table's rows, and how many studies a row takes by default."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=[table.__name__ for table in TABLES])
    parser.add_argument("--studies", type=int, help="for each row")
    parser.add_argument("--only", default="", help="run the rows whose name matches this pattern")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for table, (rows, n_studies) in TABLES.items():
        names = [name for name in rows if table.__name__ in options.tables and re.search(options.only, name)]
        for name in names:
            first = zlib.crc32(f"{name} {options.seed}".encode())
            found = list(table(name, range(first, first + (options.studies or n_studies))))
            if name == names[0]:
                print(f"\n{table.__doc__} In %, of {len(found)} studies a row.\n")
                print("| |", " | ".join(found[0]), "|\n| --- |" + " --: |" * len(found[0]))
            means = (100 * np.mean([one[key] for one in found]) for key in found[0])
            print(f"| {name} |", " | ".join(f"{mean:.1f}" for mean in means), "|", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
