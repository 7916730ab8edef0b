"""Named arrays, as .mat and .npz files hold them -> cases."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from classlab.contract import UserError, unknown
from classlab.contract.reader import Cases, Reader, Source

_USUAL_FEATURES = ("x", "fea", "data", "features", "series")
_USUAL_LABELS = ("y", "gnd", "labels", "label", "target", "targets", "class", "classes")


class Variables(Reader):
    """A format that holds arrays by name. Write `_arrays`."""

    def __init__(self, features: str | None = None, groups: str | None = None) -> None:
        self.features = features
        self.groups = groups

    def read(self, source: Source) -> Cases:
        arrays = self._arrays(source)
        for name in (self.features, source.target, self.groups):
            if name is not None and name not in arrays and (name != source.target or len(arrays) > 1):
                raise unknown("array", name, arrays, source.name)
        vectors = [name for name, array in arrays.items() if _is_vector(array)]
        blocks = [name for name in arrays if name not in vectors]
        features = self.features or _pick(_USUAL_FEATURES, arrays, blocks)
        if features is None:
            raise UserError(
                f"Cannot tell which array of {source.name} holds the cases ({', '.join(arrays)}). "
                "Call it X, or name it in the data set: options: {features: NAME}."
            )
        groups = self.groups or _pick(("groups", "group"), arrays, [])
        target = source.target or _pick(_USUAL_LABELS, arrays, [name for name in vectors if name != groups])
        X, y = arrays[features], arrays.get(target or "")
        if isinstance(X, np.ndarray) and X.ndim == 2 and y is not None and len(X) != np.size(y) == X.shape[1]:
            X = X.T  # MATLAB code often keeps a case in each column.
        return Cases(X, y, arrays.get(groups or ""))

    def _arrays(self, source: Source) -> Mapping[str, Any]:
        raise NotImplementedError


def _is_vector(array: Any) -> bool:
    return isinstance(array, np.ndarray) and array.size == max(array.shape, default=1)


def _pick(usual: tuple[str, ...], names: Iterable[str], fitting: list[str]) -> str | None:
    """The array with a usual name, or else the only one that fits."""
    by_folded = {name.casefold(): name for name in names}
    return next(
        (by_folded[name] for name in usual if name in by_folded), fitting[0] if len(fitting) == 1 else None
    )
