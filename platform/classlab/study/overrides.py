"""`key=value` arguments, in Hydra's grammar."""

import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import Any

from classlab.errors import UserError
from classlab.study.library import GROUPS, Library

MOST_COMBINATIONS = 10_000

_SHAPE = re.compile(r"(?P<prefix>\+{0,2}|~)(?P<key>[^=+~][^=]*)(=(?P<value>.*))?", re.DOTALL)
_WORD = re.compile(r"(?!(null|true|false|inf|nan)$)[a-z]\w*", re.IGNORECASE)
_TEXT_KEY = re.compile(
    r"name|positive|mlflow\.(experiment|tags\..+)"
    r"|dataset\..+\.(path|test_path|labels|target|group|case|time|sheet)"
)
_INSTEAD_OF_HYDRA = {
    "hydra.run": "--out DIR and name=NAME",
    "hydra.sweep.": "--out DIR and name=NAME",
    "hydra.job.name": "name=NAME",
    "hydra.launcher": "--jobs N or --scheduler ADDRESS",
    "hydra.sweeper": "-m, or {between: [low, high]} as a parameter's value with trials=N",
    "hydra.mode": "-m",
    "hydra.searchpath": "--config-dir DIR",
}


@dataclass(frozen=True)
class Override:
    """Sets a key, selects from a group (`+` adds to the selection), or with `~` removes."""

    key: str
    values: tuple[Any, ...]
    """One, unless this is a sweep."""
    prefix: str = ""
    is_sweep: bool = False

    @property
    def value(self) -> Any:
        """The value of an override that is not a sweep."""
        return self.values[0]


def parse_override(line: str, library: Library, multirun: bool) -> Override:
    """Read one argument."""
    match = _SHAPE.fullmatch(line)
    if not match or (match["value"] is None and match["prefix"] != "~"):
        raise UserError(f"Cannot read {line!r}: write an override as key=value, such as method=scrc.")
    prefix, key, text = match["prefix"], match["key"], match["value"]
    if re.match(r"hydra\b", key):
        refuse_hydra_key(key)
    if text is None or _WORD.fullmatch(text) or _is_plain_text(key, text, multirun):
        return Override(key, (text,), prefix)
    override = _parse_value(key, text, prefix, library)
    if override.is_sweep and not multirun:
        as_list = f", or write {key}=[{text}]" if key in ("dataset", "method") else ""
        raise UserError(f"{line!r} gives several values. Add -m to sweep over them{as_list}.")
    return override


def refuse_hydra_key(key: str) -> None:
    """Answer a setting of Hydra's own with the option that does its job here."""
    matches = [
        option for start, option in _INSTEAD_OF_HYDRA.items() if key.replace("/", ".").startswith(start)
    ]
    advice = f"use {matches[0]}" if matches else "see --out, --jobs, -m and --config-dir in classlab --help"
    raise UserError(f"{key} has no effect in classlab: {advice}.")


def _is_plain_text(key: str, text: str, multirun: bool) -> bool:
    """Paths and names hold `~ = , ( #` and non-ASCII letters, which the grammar would want quoted."""
    is_quoted, is_sweep = text.startswith(("'", '"')), multirun and ("," in text or "choice(" in text)
    return bool(_TEXT_KEY.fullmatch(key)) and not is_quoted and not is_sweep and text != "null"


def _parse_value(key: str, text: str, prefix: str, library: Library) -> Override:
    from hydra.core.override_parser.overrides_parser import OverridesParser
    from hydra.core.override_parser.types import Glob, QuotedString, RangeSweep
    from hydra.errors import HydraException

    def plain(value: Any) -> Any:
        if isinstance(value, dict):
            return {str(plain(name)): plain(item) for name, item in value.items()}
        if isinstance(value, list):
            return [plain(item) for item in value]
        return value.text if isinstance(value, QuotedString) else value

    try:
        parsed = OverridesParser.create().parse_overrides([f"key={text}"])[0]
    except (HydraException, RecursionError) as error:
        reason = str(error).splitlines()[0]
        raise UserError(
            f"Cannot read the value in {key}={text} ({reason}). Lists look like [a,b] and mappings like "
            f"""{{a:1}}; quote text with unusual characters, as in "{key}='some text'"."""
        ) from error
    if not parsed.is_sweep_override():
        return Override(key, (plain(parsed.value()),), prefix)
    if parsed.is_interval_sweep():
        raise UserError(
            f"{key}={text} has no list of values. To search a range: {key}={{between:[low,high]}}"
        )
    if isinstance(pattern := parsed.value(), RangeSweep):
        # In binary, seven steps of 0.2 make 1.4000000000000001, and three of 0.3 fall short of 0.9.
        for name, end in vars(pattern).items():
            if isinstance(end, float):
                setattr(pattern, name, Decimal(f"{end:.14g}"))
    if isinstance(pattern, Glob):
        values = pattern.filter(list(library.options(key))) if key in GROUPS else []
    else:
        values = list(islice(parsed.sweep_iterator(), MOST_COMBINATIONS + 1))
    if not values:
        raise UserError(f"{key}={text} gives no values to sweep over.")
    return Override(key, tuple(map(plain, values)), prefix, is_sweep=True)
