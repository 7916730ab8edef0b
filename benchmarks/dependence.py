"""How often the audit catches each kind of dependence, and how often it disturbs independent cases.

python benchmarks/dependence.py [--studies N] [--seed N] [--only KIND] [--score] [--misses]

Every study draws its own sizes, classes, strength and layout. Half have a real signal. With --score, a forest
is scored on the default splits of the studies whose labels are noise, and on those of the careless reading.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import balanced_accuracy_score

from classlab.contract import Dataset
from classlab.data import load
from classlab.splits import default_protocol, splits_of


@dataclass
class Study:
    frame: pd.DataFrame
    is_right: Callable[[Dataset], bool]
    options: dict = field(default_factory=dict)


class Draw:
    """One study's chances."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.n_classes, self.width = self.pick(2, 2, 2, 3, 4), self.pick(3, 5, 10, 20, 50, 300)
        self.signal = self.pick(0, 0, 0.5, 1.5)
        self.told = {"classes": self.n_classes, "features": self.width, "signal": self.signal}

    def pick(self, *choices, name=None):
        choice = choices[self.rng.integers(len(choices))]
        if name:
            self.told[name] = choice
        return choice

    def noise(self, n):
        return self.rng.normal(size=(n, self.width))

    def labels(self, n):
        return self.rng.permutation(np.arange(n) % self.n_classes)

    def table(self, X, y, **columns):
        """With the signal added, and at times correlated features, skewed ones or gaps."""
        X = X + self.signal * self.noise(self.n_classes)[y] * np.sqrt(3 / self.width)
        style = self.pick("plain", "plain", "correlated", "skewed", "gaps", name="style")
        if style == "correlated":
            X = lfilter([1], [1, -0.7], X, axis=1)
        elif style == "skewed":
            X = np.exp(X / 2)
        elif style == "gaps":
            X = np.where(self.rng.random(X.shape) < 0.02, np.nan, X)
        features = pd.DataFrame(X.round(4)).add_prefix("x")
        return pd.concat([pd.DataFrame(columns), features], axis=1).assign(label=y)

    def subjects(self, icc):
        """Each case's subject, its features, and its label, which is mostly the subject's."""
        n = self.pick(3 * self.n_classes, 20, 40, 100, 300, name="subjects")
        size, sizes = self.pick(2, 3, 5, 12, name="size"), self.pick("equal", "poisson", name="sizes")
        size = max(size, 40 // n)
        of = np.repeat(np.arange(n), size if sizes == "equal" else 1 + self.rng.poisson(size - 1, n))
        y = self.labels(n)
        y = np.sort(y) if self.pick(False, True, name="by class") else y
        if self.pick(False, True, name="shuffled"):
            of = self.rng.permutation(of)
        return of, np.sqrt(icc) * self.noise(n)[of] + np.sqrt(1 - icc) * self.noise(len(of)), y[of]

    def numbers(self, n):
        dense = self.pick(True, False, name="dense")
        return 100 + np.arange(n) if dense else self.rng.choice(10**5, n, replace=False)


def kept_together(subjects, column=None):
    """Whether 90% of the repeats are in their subject's unit, and no more than that is lumped."""

    def check(data):
        if data.units is None or column in data.columns:
            return False
        n, n_subjects = len(subjects), len(set(subjects))
        n_pieces = len(set(zip(subjects, data.units, strict=True)))
        return n_pieces - n_subjects <= 0.1 * (n - n_subjects) and data.units.max() >= n_subjects / 2

    return check


def subject_text(draw):
    of, X, y = draw.subjects(draw.pick(0.1, 0.3, 0.6, 0.9, name="icc"))
    return Study(draw.table(X, y, who=[f"p{i}" for i in of]), kept_together(of, "who"))


def subject_number(draw):
    of, X, y = draw.subjects(draw.pick(0.3, 0.6, 0.9, name="icc"))
    age = draw.rng.integers(20, 80, of.max() + 1)[of]
    return Study(draw.table(X, y, age=age, who=draw.numbers(of.max() + 1)[of]), kept_together(of, "who"))


def subject_in_name(draw):
    of, X, y = draw.subjects(draw.pick(0.3, 0.6, 0.9, name="icc"))
    form = draw.pick("S{0:03}_{1}", "m{0}-rep{1}.png", "{1}_pt{0}", "lab7/{0}/scan {1}", name="form")
    names = [form.format(*pair) for pair in zip(of, pd.Series(of).groupby(of).cumcount(), strict=True)]
    return Study(draw.table(X, y, name=names), kept_together(of, "name"))


def subject_of_every_class(draw):
    """Each subject gives cases of every class, in a way of its own."""
    n, size = draw.pick(8, 15, 30, name="subjects"), draw.pick(3, 6, 15, name="size")
    cell = np.repeat(np.arange(n * draw.n_classes), size)
    of, y = np.divmod(cell, draw.n_classes)
    X = draw.noise(n)[of] + draw.noise(len(cell))[cell] + draw.pick(0.4, 0.8, name="sd") * draw.noise(len(y))
    who = of + 1 if draw.pick(True, False, name="number") else [f"p{i}" for i in of]
    return Study(draw.table(X, y, who=who), kept_together(of, "who"))


def near_copies(draw):
    n, share = draw.pick(40, 100, 400, 3000, name="cases"), draw.pick(0.3, 0.6, 1, name="share")
    copied = np.repeat(np.arange(int(share * n)), draw.pick(1, 1, 2, 4, name="copies"))
    of = draw.rng.permutation(np.concatenate([np.arange(n), copied]))
    X = draw.noise(n)[of] + draw.pick(0.001, 0.01, 0.03, name="sd") * draw.noise(len(of))
    return Study(draw.table(X, draw.labels(n)[of]), kept_together(of))


def drift(draw):
    n, run = draw.pick(100, 300, 1000, name="cases"), draw.pick(5, 10, 20, name="run")
    memory = draw.pick(0.8, 0.95, 0.99, name="memory")
    X = lfilter([np.sqrt(1 - memory**2)], [1, -memory], draw.noise(n + 300), axis=0)[300:]
    X += draw.pick(0, 0.3, name="sd") * draw.noise(n)
    y = draw.labels(n // run)[np.arange(n) // run]
    days = np.cumsum(draw.rng.integers(1, draw.pick(2, 4), n))
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")
    form = draw.pick("text", "typed", "seconds", "20200101", "days", name="form")
    when = {
        "text": dates.strftime("%Y-%m-%d %H:%M"),
        "typed": dates,
        "seconds": 1_600_000_000 + 60 * days,
        "20200101": dates.strftime("%Y%m%d").astype(int),
        "days": days,
    }[form]
    frame = draw.table(X, y, when=when)
    frame = frame.sample(frac=1, random_state=0) if form != "days" and draw.pick(False, True) else frame
    return Study(frame.reset_index(drop=True), lambda d: d.order is not None and "when" not in d.columns)


def sample_numbers(draw):
    n = draw.pick(40, 120, 500, name="cases")
    y = np.sort(draw.labels(n))
    y = np.where(draw.rng.random(n) < draw.pick(0, 0.2), draw.labels(n), y)
    steps = draw.rng.geometric(draw.pick(0.3, 0.05, name="kept"), n) + 5000 * (draw.rng.random(n) < 0.01)
    return Study(draw.table(draw.noise(n), y, code=np.cumsum(steps)), lambda data: "code" not in data.columns)


def counter_channel(draw):
    n, length = draw.pick(12, 30, 80, name="series"), draw.pick(20, 60, 300, name="length")
    case, step = np.divmod(np.arange(n * length), length)
    row, rng = np.arange(n * length), draw.rng
    counters = {
        "clock": 100.0 * case + step / 50,
        "jittery": np.cumsum(rng.uniform(0.5, 1.5, len(row))),
        "seconds": (row + 77 * case) // 8,
        "wrapping": row % 256,
        "lossy": np.cumsum(rng.geometric(0.8, len(row))),
        "trial": 2 * case + (step >= length // 2),
        "countdown": 10.0**6 - row,
    }
    y = np.sort(draw.labels(n))[case]
    frame = pd.DataFrame({"case": case, "extra": counters[draw.pick(*counters, name="form")], "label": y})
    frame["v"] = rng.normal(size=len(row)) + draw.signal * y
    return Study(frame, lambda data: data.columns == ("v",), {"case": "case"})


def undisturbed(frame, **options):
    columns = tuple(frame.columns.difference(["label", "case", "date", "name"], sort=False))
    return Study(frame, lambda data: data.safeguard is None and data.columns == columns, options)


def independent_table(draw):
    """Counts, scores, categories, dates and names that tie no cases together, in any order."""
    n, rng = draw.pick(30, 100, 300, 2000, name="cases"), draw.rng
    X, y = draw.noise(n), draw.labels(n)
    frame = draw.table(
        X,
        y,
        name=[f"S{i % 12}_{i}" for i in rng.permutation(n)],
        date=pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 400, n), "D"),
        age=(50 + 8 * X[:, 0] + 6 * rng.normal(size=n) + 10 * draw.signal * y).round(),
        visits=rng.poisson(np.exp(X[:, 1] + 1)),
        price=np.exp(9 + X[:, 2] + draw.signal * y).round(),
        town=rng.choice(list("abcdefghijkl"), n),
    )
    by = draw.pick(None, "label", "age", "price", "x0", "town", "date", name="sorted by")
    return undisturbed(frame.sort_values(by, ignore_index=True) if by else frame)


def independent_series(draw):
    """Walks, slow waves, switches and totals that start from nothing."""
    n, length = draw.pick(12, 30, 80, name="series"), draw.pick(20, 60, 300, name="length")
    draw.signal = 1  # The totals and the cooling always depend on the class.
    rng, y, time = draw.rng, draw.labels(n), np.linspace(0, 1, length)
    channels = {
        "walk": rng.normal(size=(n, length)).cumsum(axis=1),
        "wave": np.sin(rng.uniform(0, 7, (n, 1)) + 6 * time),
        "switch": (time > rng.random((n, 1))) * 1.0,
        "total": rng.poisson(0.3 * (1 + y[:, None]), (n, length)).cumsum(axis=1),
        "cooling": rng.uniform(50, 90, (n, 1)) * np.exp(-(1 + y[:, None]) * time),
    }
    frame = pd.DataFrame({name: values.ravel() for name, values in channels.items()})
    return undisturbed(frame.assign(case=np.arange(n).repeat(length), label=y.repeat(length)), case="case")


KINDS = [
    *(subject_text, subject_number, subject_in_name, subject_of_every_class, near_copies),
    *(drift, sample_numbers, counter_channel, independent_table, independent_series),
]


def above_chance(data):
    """In points of balanced accuracy."""
    X = data.X.apply(lambda c: pd.factorize(c, sort=True)[0]) if data.kind == "frame" else data.X
    X, truths, guesses = np.asarray(X).reshape(len(data.y), -1), [], []
    for split in splits_of("study", data, default_protocol(data), 0)[0].splits[:5]:
        forest = ExtraTreesClassifier(20, random_state=0).fit(X[split.train], data.y[split.train])
        truths += list(data.y[split.test])
        guesses += list(forest.predict(X[split.test]))
    return 100 * (balanced_accuracy_score(truths, guesses) - 1 / len(data.classes))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--studies", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", action="append", choices=[kind.__name__ for kind in KINDS])
    parser.add_argument("--score", action="store_true")
    parser.add_argument("--misses", action="store_true", help="describe each study that went wrong")
    options = parser.parse_args()
    for number, kind in enumerate(KINDS):
        if options.only and kind.__name__ not in options.only:
            continue
        right, scores = [], []
        for index in range(options.studies):
            study = kind(draw := Draw([options.seed, number, index]))
            data = load("study", {"data": study.frame, "target": "label"} | study.options)
            right.append(study.is_right(data))
            if options.misses and not right[-1]:
                print("   ", index, draw.told, data.safeguard and data.safeguard.action)
            if options.score and not draw.signal:
                careless = data.safeguard and above_chance(data.safeguard.careless)
                scores.append((score := above_chance(data), score if careless is None else careless))
        line = f"{kind.__name__:24}right in {np.mean(right):6.1%}"
        if scores:
            line += "; noise scores {:+.1f} points above chance, and {:+.1f} carelessly".format(
                *np.mean(scores, 0)
            )
        print(line, flush=True)


if __name__ == "__main__":
    main()
