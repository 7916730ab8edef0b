"""Corrections for a table whose rows are spectra, with a column for each wavelength, in order."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from scipy.signal import savgol_filter

from classlab.contract import Facts, Floats, Interval, Shape, Transformer


class SpectrumMap(Transformer):
    """A map of each spectrum alone, which keeps its wavelengths."""

    facts = Facts(learns=False)

    def refusal(self, shape: Shape) -> str | None:
        if shape.n_levels:
            return "its categories would be taken for wavelengths. Leave those columns out with --drop."
        return None

    def _feature_names(self, names: list[str]) -> list[str]:
        return names


class SNV(SpectrumMap):
    """The standard normal variate: give each spectrum mean 0 and standard deviation 1.

    That removes the offset and gain that scatter adds (Barnes, Dhanoa and Lister, 1989). A flat spectrum
    becomes 0.
    """

    def _transform(self, X: Floats) -> Floats:
        means = X.mean(axis=1, keepdims=True)
        spreads = X.std(axis=1, keepdims=True, ddof=int(X.shape[1] > 1))
        scaled: Floats = (X - means) / np.where(spreads > 1e-12 * abs(means), spreads, np.inf)
        return scaled


class SavGol(SpectrumMap):
    """Smooth each spectrum, or take its derivative, by local polynomials (Savitzky and Golay, 1964).

    window: the number of neighbouring columns that each polynomial is fitted to. Odd numbers centre it.
    degree: of the polynomials.
    derivative: 0 smooths; 1 also removes an offset, and 2 a slope. It is per column, not per nanometre.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "window": [Interval(Integral, 1, None, closed="left")],
        "degree": [Interval(Integral, 0, None, closed="left")],
        "derivative": [Interval(Integral, 0, None, closed="left")],
    }

    def __init__(self, window: int = 11, degree: int = 2, derivative: int = 0) -> None:
        self.window = window
        self.degree = degree
        self.derivative = derivative

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        windows = [window for window in (5, 11, 21, 41) if self.degree < window <= shape.n_features]
        return {"window": windows or [self.window], "derivative": list(range(min(2, self.degree) + 1))}

    def refusal(self, shape: Shape) -> str | None:
        if not self.derivative <= self.degree < self.window:
            return "savgol needs derivative ≤ degree < window. Raise its degree or its window."
        return super().refusal(shape)

    def _transform(self, X: Floats) -> Floats:
        if self.window <= X.shape[1]:
            return np.asarray(savgol_filter(X, self.window, self.degree, self.derivative))
        return np.asarray(savgol_filter(X, self.window, self.degree, self.derivative, mode="nearest"))
