"""Series -> a table of statistics of each channel."""

import numpy as np

from classlab.contract import Facts, Floats, Series, Shape, Transformer
from classlab_baselines.lengths import interpolate, tabulate

STATISTICS = (
    *("min", "lower_quartile", "median", "upper_quartile", "max"),
    *("mean", "sd", "skewness", "kurtosis"),
    *("first", "last", "trend", "mean_change", "autocorrelation"),
)
_QUARTILES = np.linspace(0, 1, 5)


def statistics(X: Floats) -> Floats:
    """(n_cases, n_channels, n_times) -> (n_cases, n_channels, n_statistics), in the order of `STATISTICS`."""
    n_times = X.shape[2]
    z = X - X[..., :1]  # So that a constant channel is exactly 0, not rounding noise to be scaled up.
    shift = np.einsum("...t->...", z) / n_times
    z -= shift[..., None]
    sd = np.sqrt(_dot(z, z) / n_times)
    z *= 1 / np.where(sd > 0, sd, 1)[..., None]
    squares = z * z
    time = np.arange(n_times) - (n_times - 1) / 2
    changes = X[..., 1:] - X[..., :-1]
    table = np.empty((len(STATISTICS), *X.shape[:2]))
    table[:5] = interpolate(np.sort(X), _QUARTILES).transpose(2, 0, 1)
    table[5:] = (
        X[..., 0] + shift,
        sd,
        _dot(squares, z) / n_times,
        _dot(squares, squares) / n_times,
        X[..., 0],
        X[..., -1],
        _dot(z, time) * sd * (12 / (n_times * (n_times + 1))),
        np.einsum("...t->...", np.abs(changes, out=changes)) / max(n_times - 1, 1),
        _dot(z[..., 1:], z[..., :-1]) / n_times,
    )
    return table.transpose(1, 2, 0)


def _dot(a: Floats, b: Floats) -> Floats:
    products: Floats = np.einsum("...t,...t->...", a, b)
    return products


class ChannelStats(Transformer):
    """Describe each channel of a series by 14 statistics, whatever its length.

    They are the minimum, the three quartiles and the maximum; the mean, standard deviation, skewness and
    kurtosis; the first and last values; the rise of the least-squares line from first step to last; the mean
    absolute change between steps; and the autocorrelation at lag 1. A constant channel has 0 for skewness,
    kurtosis and autocorrelation.
    """

    facts = Facts(takes="series", learns=False)

    def _transform(self, X: Series) -> Floats:
        return tabulate(X, statistics, len(STATISTICS))

    def output_shape(self, shape: Shape) -> Shape:
        return Shape(shape.n_cases, shape.n_classes, shape.n_channels * len(STATISTICS))

    def _feature_names(self, names: list[str]) -> list[str]:
        return [f"{channel}:{statistic}" for channel in names for statistic in STATISTICS]
