"""Values that are stored as simpler ones, and made again from those by their own library."""

import sys
from collections import OrderedDict, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from operator import attrgetter
from types import MappingProxyType
from typing import Any

import numpy as np
from scipy import sparse, stats
from scipy.interpolate import BSpline
from sklearn.utils import Bunch

from classlab.store.model_file import indices


@dataclass(frozen=True)
class Form:
    """`rebuild(simplify(value))` acts as the value does."""

    holds: Callable[[Any], bool]
    simplify: Callable[[Any], Any]
    rebuild: Callable[[Any], Any]


def _is(*types: type) -> Callable[[Any], bool]:
    return lambda value: type(value) in types


def _is_of(module: str, name: str) -> Callable[[Any], bool]:
    """For a class whose module is slow to import, or not installed."""
    return lambda value: type(value) is getattr(sys.modules.get(module), name, None)


def _objects(state: Any) -> Any:
    shape, items = state
    return np.fromiter(items, object, len(items)).reshape(shape)


def _sparse(state: Any) -> Any:
    is_matrix, shape, *arrays = state
    matrix = (sparse.csr_matrix if is_matrix else sparse.csr_array)(tuple(arrays), shape)
    matrix.check_format()
    return matrix


def _sparse_parts(matrix: Any) -> list[Any]:
    rows = matrix.tocsr()
    return [sparse.isspmatrix(rows), rows.shape, rows.data, rows.indices, rows.indptr]


def _bit_generator(state: Any) -> Any:
    bits = {"MT19937": np.random.MT19937, "PCG64": np.random.PCG64}[state["bit_generator"]]()
    indices.require(0 <= state["state"].get("pos", 0) <= 624, "a random generator")
    bits.state = state
    return bits


def _distribution(state: Any) -> Any:
    name, arguments, keywords = state
    family = getattr(stats, name)
    indices.require(isinstance(family, stats.rv_continuous | stats.rv_discrete), "a distribution")
    return family(*arguments, **keywords)


def _tree(state: Any) -> Any:
    arguments, arrays = state
    indices.check_tree(arrays, n_features=arguments[0])
    tree = import_module("sklearn.tree._tree").Tree(*arguments)
    tree.__setstate__(arrays)
    return tree


def _search_tree(name: str) -> Form:
    """It is built anew from its points, so none of its indices comes from the file."""

    def rebuild(state: Any) -> Any:
        points, leaf_size, metric, weights = state[0], state[4], state[11], state[12]
        return getattr(import_module("sklearn.neighbors"), name)(points, leaf_size, metric, weights)

    return Form(_is_of("sklearn.neighbors", name), lambda tree: tree.__getstate__(), rebuild)


FORMS = {
    "tuple": Form(_is(tuple), list, tuple),
    "set": Form(_is(set), list, set),
    "frozenset": Form(_is(frozenset), list, frozenset),
    "pairs": Form(
        _is(dict, OrderedDict, defaultdict, MappingProxyType), lambda d: [*map(list, d.items())], dict
    ),
    "bunch": Form(_is(Bunch), dict, lambda items: Bunch(**dict(items))),
    "slice": Form(_is(slice), attrgetter("start", "stop", "step"), lambda bounds: slice(*bounds)),
    "range": Form(_is(range), attrgetter("start", "stop", "step"), lambda bounds: range(*bounds)),
    "bytes": Form(
        _is(bytes, bytearray), lambda content: np.frombuffer(content, np.uint8), np.ndarray.tobytes
    ),
    "partial": Form(
        _is(partial), lambda f: [f.func, f.args, f.keywords], lambda s: partial(s[0], *s[1], **s[2])
    ),
    "scalar": Form(lambda value: isinstance(value, np.generic), np.array, lambda array: array[()]),
    "dtype": Form(lambda value: isinstance(value, np.dtype), partial(np.empty, 0), lambda array: array.dtype),
    "objects": Form(
        lambda value: type(value) is np.ndarray and value.dtype == object,
        lambda array: [array.shape, list(array.flat)],
        _objects,
    ),
    "masked": Form(_is(np.ma.MaskedArray), lambda a: [a.data, a.mask], lambda s: np.ma.MaskedArray(*s)),
    "sparse": Form(sparse.issparse, _sparse_parts, _sparse),
    "spline": Form(_is(BSpline), lambda s: [s.t, s.c, s.k, s.extrapolate], lambda s: BSpline(*s)),
    "random_state": Form(
        _is(np.random.RandomState),
        lambda random: random.get_state(legacy=False),
        lambda state: np.random.RandomState(_bit_generator(state)),
    ),
    "generator": Form(
        _is(np.random.Generator),
        lambda random: random.bit_generator.state,
        lambda state: np.random.Generator(_bit_generator(state)),
    ),
    "distribution": Form(
        lambda value: isinstance(value, stats.distributions.rv_frozen),
        lambda frozen: [frozen.dist.name, frozen.args, frozen.kwds],
        _distribution,
    ),
    "sklearn.Tree": Form(_is_of("sklearn.tree._tree", "Tree"), lambda tree: tree.__reduce__()[1:], _tree),
    "sklearn.KDTree": _search_tree("KDTree"),
    "sklearn.BallTree": _search_tree("BallTree"),
    "xgboost.Booster": Form(
        _is_of("xgboost", "Booster"),
        lambda booster: booster.save_raw("ubj"),
        lambda content: import_module("xgboost").Booster(model_file=bytearray(content)),
    ),
    "lightgbm.Booster": Form(
        _is_of("lightgbm", "Booster"),
        lambda booster: booster.model_to_string(),
        lambda text: import_module("lightgbm").Booster(model_str=text),
    ),
}
"""By the name that a file gives. Before a dot stands the package whose version matters."""
