"""Ridge regression on families of features, each standardised and given the same total variance."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, ClassVar

import numpy as np

from classlab.contract import Classifier, Facts, Floats, Integers, Interval, Series, Shape, Split, resolve
from classlab_series.features import KERNELS, SHARE, Features, affordable_share, describe_thinning
from classlab_series.hydra import Hydra
from classlab_series.layouts import FLAT, TINY, Singles
from classlab_series.rocket import MiniRocketFeatures, MultiRocket
from classlab_series.shapelets import DilatedShapelets

_BATCH = 128
# With few cases, a heavier penalty can win leave-one-out by luck. So the range grows with their number.
_LAMS_A_CASE = np.logspace(-2.5, -8, 12)


def standardise(table: Singles) -> tuple[Singles, Singles]:
    """In place, give the columns mean 0 and equal variances that sum to 1. Returns the means and the factors.

    A column that varies by rounding alone becomes zeros.
    """
    mean = table.mean(axis=0, dtype=np.float64).astype(np.float32)
    table -= mean
    variance = np.einsum("ij,ij->j", table, table) / len(table)
    varies = variance >= FLAT * mean**2 + TINY
    factors = np.power(np.where(varies, variance * max(varies.sum(), 1), np.inf), -0.5).astype(np.float32)
    table *= factors
    return mean, factors


class FeatureRidge(Classifier):
    """Write `_families`. New cases go through in batches, so that their features are never all in memory."""

    facts = Facts(takes="series", held_out=True, kernels=KERNELS)
    _parameter_constraints: ClassVar[dict[str, Any]] = {"share": SHARE}

    def __init__(self, share: float | str = "auto", random_state: Any = None) -> None:
        self.share = share
        self.random_state = random_state

    def _families(self) -> list[Features]:
        raise NotImplementedError

    def memory(self, shape: Shape) -> int:
        width = self._share(shape) * self._full_width(shape)
        return int(8 * (shape.n_cases * (width + 2 * shape.n_features) + 5 * min(shape.n_cases, width) ** 2))

    def thinning(self, shape: Shape) -> str | None:
        return describe_thinning(shape, self._full_width(shape)) if self.share == "auto" else None

    def _full_width(self, shape: Shape) -> int:
        return sum(family.full_width(shape) for family in self._families())

    def _share(self, shape: Shape) -> float:
        return affordable_share(shape, self._full_width(shape)) if self.share == "auto" else float(self.share)

    def diagnostics(self) -> Mapping[str, float]:
        return dict(self.ridge_.diagnostics())

    def _fit(self, X: Series, y: Integers) -> None:
        self._fit_held_out(X, y, None)

    def _fit_held_out(self, X: Series, y: Integers, splits: Sequence[Split] | None) -> Floats:
        share, random = self._share(Shape.of(X, 1)), np.random.default_rng(self.random_state)
        self.families_ = [
            family.set_params(share=share, random_state=int(random.integers(2**31))).fit(X)
            for family in self._families()
        ]
        tables = [family.transform(X) for family in self.families_]
        self.scales_ = [standardise(table) for table in tables]
        table = np.hstack(tables)
        del tables
        self.ridge_ = resolve("classifier", {"ridge": {"lam": (len(X) * _LAMS_A_CASE).tolist()}})
        scores: Floats = self.ridge_.fit_held_out(table, y, splits)
        return scores

    def _class_scores(self, X: Series) -> Floats:
        batches = (X[start : start + _BATCH] for start in range(0, len(X), _BATCH))
        return np.vstack([self.ridge_.class_scores(self._table(batch)) for batch in batches])

    def _table(self, X: Series) -> Singles:
        tables = [family.transform(X) for family in self.families_]
        for table, (mean, factors) in zip(tables, self.scales_, strict=True):
            table -= mean
            table *= factors
        return np.hstack(tables)


class MiniRocket(FeatureRidge):
    """MiniRocket: `ridge` on standardised `minirocket_features`.

    n_kernels: about how many features.
    share: the share of them to compute. `auto` is 1, or less for thousands of series or very long ones.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **FeatureRidge._parameter_constraints,
        "n_kernels": [Interval(Integral, 1, None, closed="left")],
    }

    def __init__(
        self, n_kernels: int = 10_000, share: float | str = "auto", random_state: Any = None
    ) -> None:
        super().__init__(share, random_state)
        self.n_kernels = n_kernels

    def _families(self) -> list[Features]:
        return [MiniRocketFeatures(self.n_kernels)]


class MultiRocketHydra(FeatureRidge):
    """MultiRocket-Hydra: one `ridge` on the features of `multirocket` and `hydra`, which count equally.

    share: the share of the features to use. `auto` is 1, or less for thousands of series or very long ones.
    """

    def _families(self) -> list[Features]:
        return [MultiRocket(), Hydra()]


class Shapelets(FeatureRidge):
    """The random dilated shapelet classifier: `ridge` on standardised `dilated_shapelets`.

    It leaves out the positions of the best matches. They jump about, which misleads a linear model.

    share: the share of the shapelets to use. `auto` is 1, or less for thousands of series or very long ones.
    """

    def _families(self) -> list[Features]:
        return [DilatedShapelets(positions=False)]
