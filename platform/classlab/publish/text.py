"""Users' text, made safe to show."""

import re
from collections.abc import Iterable
from itertools import chain, count

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """`text` on one line, with the characters that steer a terminal or a typesetter spelt out: `\\x1b`."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def shortened(text: str, most: int) -> str:
    """Printable, and cut in the middle to `most` characters: names often differ only at their end."""
    text = printable(text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[most // 2 + 1 - most :]}"


def file_stems(names: Iterable[str]) -> list[str]:
    """A file name for each, that any file system and `\\includegraphics` accept. No two are the same."""
    stems: list[str] = []
    for name in names:
        stem = "-".join(re.findall(r"[a-z0-9_]+", name.lower()))[:80]
        options = chain([stem], (f"{stem}-{n}" for n in count(2)))
        stems.append(next(option for option in options if option not in stems))
    return stems
