"""Content keys: equal content gives an equal key, on any machine."""

import json
from collections.abc import Callable, Mapping
from hashlib import blake2b
from typing import Any
from uuid import uuid4


def digest(*items: Any) -> str:
    """32 hexadecimal digits for a sequence of byte strings and JSON values."""
    state = blake2b(digest_size=16)
    for item in items:
        content = item if isinstance(item, bytes | memoryview) else json.dumps(item).encode()
        state.update(len(content).to_bytes(8))
        state.update(content)
    return state.hexdigest()


def canonical(value: Any, convert: Callable[[Any], Any] = lambda _: NotImplemented) -> Any:
    """`value` as JSON data. An object that `convert` declines gets a value that no other will ever equal."""
    if value is None or type(value) in (str, int, float, bool):
        return value
    if isinstance(value, Mapping):
        return {k if isinstance(k, str) else f"<{k!r}>": canonical(v, convert) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [canonical(item, convert) for item in value]
    if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
        return canonical(value.tolist(), convert)
    if isinstance(value, type) and value.__module__ in ("builtins", "numpy"):
        return value.__name__
    converted = convert(value)
    return uuid4().hex if converted is NotImplemented else canonical(converted, convert)
