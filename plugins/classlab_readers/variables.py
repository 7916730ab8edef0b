"""Named arrays, as .mat and .npz files hold them -> cases."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from classlab.contract import UserError, unknown
from classlab.contract.reader import Cases, Reader, Source
from classlab_readers.grid import left_out

_USUAL_FEATURES = ("x", "fea", "data", "features", "series")
_USUAL_LABELS = ("y", "gnd", "labels", "label", "target", "targets", "class", "classes")


class Variables(Reader):
    """A format that holds arrays by name. Write `_arrays`, with None for one that cannot be read."""

    def __init__(self, features: str | None = None, groups: str | None = None) -> None:
        self.features = features
        self.groups = groups

    def read(self, source: Source) -> Cases:
        arrays = self._arrays(source)
        for name in (self.features, source.target, self.groups):
            if name is not None and name not in arrays and (name != source.target or len(arrays) > 1):
                raise unknown("array", name, arrays, source.name)
        unread = [name for name, array in arrays.items() if array is None]
        vectors = [name for name, array in arrays.items() if _is_vector(array)]
        blocks = [name for name in arrays if name not in (*vectors, *unread)]
        features = self.features or _pick(_USUAL_FEATURES, arrays, blocks)
        if features is None and not blocks and unread:
            raise _unreadable(unread[0], source)
        if features is None:
            raise UserError(
                f"Cannot tell which array of {source.name} holds the cases ({', '.join(arrays)}). "
                "Call it X, or name it in the data set: options: {features: NAME}."
            )
        groups = self.groups or _pick(("groups", "group"), arrays, [])
        # An object could be the labels too, so beside one no vector is taken just for being the only one.
        fitting = [name for name in vectors if name != groups and arrays[name].size > 1] + unread
        target = source.target or _pick(_USUAL_LABELS, arrays, fitting)
        for name in (features, target, groups):
            if name in unread and (name != target or source.target or not source.wanted):
                raise _unreadable(name, source)
        X, y = arrays[features], arrays.get(target or "")
        if isinstance(X, np.ndarray) and X.ndim == 2 and y is not None and len(X) != np.size(y) == X.shape[1]:
            X = X.T  # MATLAB code often keeps a case in each column.
        notes = (left_out(unread, "MATLAB objects, such as strings"),) if unread else ()
        return Cases(X, y, arrays.get(groups or ""), notes=notes)

    def _arrays(self, source: Source) -> Mapping[str, Any]:
        raise NotImplementedError


def _unreadable(name: str, source: Source) -> UserError:
    return UserError(
        f"{name!r} in {source.name} is a MATLAB object, which only MATLAB reads. Save cellstr({name}) in "
        "place of strings or a categorical, or write a table out with writetable."
    )


def _is_vector(array: Any) -> bool:
    return isinstance(array, np.ndarray) and array.size == max(array.shape, default=1)


def _pick(usual: tuple[str, ...], names: Collection[str], fitting: list[str]) -> str | None:
    """The array with a usual name, also as the field of one struct, or else the only one that fits."""
    for word in usual:
        found = [name for name in names if name.casefold() == word]
        if found := found or [name for name in names if name.casefold().endswith(f".{word}")]:
            return found[0] if len(found) == 1 or "." not in found[0] else None
    return fitting[0] if len(fitting) == 1 else None
