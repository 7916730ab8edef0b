"""The tab-separated format of the UCR archive."""

import re
from itertools import dropwhile

from classlab.contract.reader import Cases, Reader, Source
from classlab_readers.fields import at_line, numbered_lines, split_series

_SEPARATORS = "\t;,"
_LEAST_FIELDS = 4


def _fields(line: str) -> list[str]:
    return re.findall(f"[^{_SEPARATORS}]+", line)


def _has_words(text: str) -> bool:
    """Whether it has letters besides those of 1e-3 and NaN."""
    return re.search(r"[^\W\d_eENa]", text) is not None


def _is_title(line: str) -> bool:
    return len(_fields(line)) < _LEAST_FIELDS and _has_words(line)


class Ucr(Reader):
    """Series of one channel, as in the UCR archive: a line holds a label and then the values.

    It is chosen for NAME_TRAIN.tsv and NAME_TEST.tsv, unless a row names the columns.
    """

    @classmethod
    def confidence(cls, source: Source) -> float:
        if not re.search(r"_(TRAIN|TEST)\.(?i:tsv)", source.name) or source.path.is_dir():
            return 0
        rows = map(_fields, source.head().decode(errors="replace").splitlines())
        first = next((row for row in rows if len(row) >= _LEAST_FIELDS), ["none"])
        return 2 * (not _has_words(first[0] + first[-1]))

    def read(self, source: Source) -> Cases:
        numbered = zip(*numbered_lines(source, comment=("#", "```")), strict=True)
        kept = dict(dropwhile(lambda pair: _is_title(pair[1]), numbered))
        lines = [line.replace('"', "").replace("−", "-") for line in kept.values()]
        separator = next((each for each in _SEPARATORS if lines and each in lines[0]), None)
        rows = [line.split(separator, 1) for line in lines]
        series = split_series([row[1:] for row in rows], separator, at_line(source, list(kept)))
        return Cases(series, [row[0] for row in rows], lines=lambda: list(kept))
