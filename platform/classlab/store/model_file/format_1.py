"""Format 1 held its state in the format of skops. This rewrites that state as format 2 would give it."""

import json
from collections.abc import Mapping
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from scipy import sparse

from classlab import registry
from classlab.store.model_file.trust import Untrusted

MEMBER = "steps.skops"

_REPLACED = {
    "sklearn.preprocessing._data.MinMaxScaler": "minmax",
    "sklearn.preprocessing._data.StandardScaler": "standard",
}
"""Steps that were scikit-learn's, and the transformers that take over their fitted attributes."""
_SEARCH_TREES = ("sklearn.neighbors._kd_tree.KDTree", "sklearn.neighbors._ball_tree.BallTree")


def state(file: ZipFile) -> Any:
    """What `Decoder` takes. It refers to the arrays of this archive; bytes and sparse matrices are read."""
    root = _node(json.loads(file.read("schema.json")), file)
    for _, step in dict(root["state"]).get("steps", ()) if "form" in root else ():
        if step.get("class") in _REPLACED:
            step["class"] = registry.find(_REPLACED[step["class"]], "transformer").target.replace(":", ".")
    return root


def _form(name: str, state: Any) -> dict[str, Any]:
    return {"form": name, "state": state}


def _node(old: Mapping[str, Any], file: ZipFile) -> Any:
    name, content = f"{old['__module__']}.{old['__class__']}", old.get("content")

    def parts(*keys: Any) -> list[Any]:
        return [_node(old["content"][key], file) for key in keys or range(len(old["content"]))]

    match old["__loader__"]:
        case "JsonNode":
            return json.loads(old["content"])
        case "ListNode":
            return parts()
        case "TupleNode" if name != "builtins.tuple":
            return {"class": name, "state": parts()}
        case "TupleNode" | "SetNode":
            return _form(old["__class__"], parts())
        case "DictNode":
            keys = map(_key, old["key_types"]["content"], old["content"])
            pairs = [
                [key, _node(value, file)] for key, value in zip(keys, old["content"].values(), strict=True)
            ]
            return _form("bunch" if old["__class__"] == "Bunch" else "pairs", pairs)
        case "DefaultDictNode":
            return parts("main")[0]
        case "NdArrayNode" if old["type"] == "json":
            shape = _node(old["shape"], file)
            return _form("objects", [shape, _flat(parts(), len(shape["state"]))])
        case "NdArrayNode":
            return (
                {"array": old["file"]} if name == "numpy.ndarray" else _form("scalar", {"array": old["file"]})
            )
        case "MaskedArrayNode":
            return _form("masked", parts("data", "mask"))
        case "BytesNode" | "BytearrayNode":
            return file.read(old["file"])
        case "SparseMatrixNode":
            return _sparse(file.read(old["file"]))
        case "SliceNode":
            return _form("slice", [old["content"][key] for key in ("start", "stop", "step")])
        case "RandomStateNode":
            return _form("random_state", _node(old["content"], file))
        case "RandomGeneratorNode":
            return _form("generator", parts("bit_generator")[0])
        case "TypeNode" | "FunctionNode":
            return {"name": name.replace("._ufuncs", "").replace("._core._multiarray_umath", "")}
        case "TreeNode":
            return _form(
                "sklearn.Tree", [_node(old["__reduce__"]["args"], file), _node(old["content"], file)]
            )
        case "LossNode":  # Only fitting needs it.
            return None
        case "ObjectNode" if name in _SEARCH_TREES:
            return _form(f"sklearn.{old['__class__']}", _node(old["content"], file))
        case "ObjectNode":
            return {"class": name, "state": content and _node(content, file)}
    raise Untrusted(name)


def _key(kind: Mapping[str, str], text: str) -> Any:
    """JSON made every key text."""
    return text if kind["__class__"].startswith("str") else json.loads(text)


def _flat(items: list[Any], n_dimensions: int) -> list[Any]:
    return items if n_dimensions == 1 else [item for row in items for item in _flat(row, n_dimensions - 1)]


def _sparse(content: bytes) -> Any:
    """It was a .npz file inside the archive."""
    matrix = sparse.load_npz(BytesIO(content))
    if hasattr(matrix, "check_format"):
        matrix.check_format()
    return matrix
