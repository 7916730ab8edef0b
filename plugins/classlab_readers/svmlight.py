"""The sparse format of SVMlight and LIBSVM."""

import re
from collections.abc import Callable

import numpy as np

from classlab.contract import Floats, Integers, UserError
from classlab.contract.reader import Cases, Reader, Source, check_size
from classlab_readers.fields import at_line, numbered_lines, split_numbers

_START = re.compile(
    rb"(\xef\xbb\xbf)?(\s*#[^\r\n]*+)*+\s*[^\s,;:]+[ \t]+(qid:\S+\s+)?\d+:[-+.\deE]+(\s+\d+:|[ \t]*[#\r\n])"
)
_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?([eE][-+]?\d+)?")
_QUERY = re.compile(r"\sqid:(\S+)")


class Svmlight(Reader):
    """Lines of `label index:value ...`, as SVMlight and LIBSVM write them. Values left out are 0.

    A column is named by its index, which may count from 0 or from 1. `qid:` gives a case's group.
    """

    suffixes = (".svm", ".libsvm", ".svmlight")

    @classmethod
    def confidence(cls, source: Source) -> float:
        if source.path.is_dir():
            return 0
        return 2 if _START.match(source.head()) and source.suffix != ".csv" else super().confidence(source)

    def read(self, source: Source) -> Cases:
        numbers, lines = numbered_lines(source, comment="#")
        if not lines:
            raise UserError(f"{source.name} is empty.")
        lines = [line.partition("#")[0].rstrip() for line in lines]
        groups = None
        if "qid:" in lines[0]:
            groups = [query[1] if (query := _QUERY.search(line)) else "" for line in lines]
            lines = [_QUERY.sub("", line) for line in lines]
        labels = [line.split(None, 1)[0] for line in lines]
        labels = ["" if ":" in label else label for label in labels]
        entries = [line[len(label) :].lstrip() for line, label in zip(lines, labels, strict=True)]
        labels = _one_spelling(labels)
        rows, indices, values = _entries(entries, at_line(source, numbers))
        width = int(indices.max(initial=0)) + 1
        check_size(source.name, columns=width, values=width * len(lines))
        X = np.zeros((len(lines), width))
        X[rows, indices.astype(np.intp)] = values
        first = int(indices.min(initial=1) > 0)
        columns = list(map(str, range(first, width)))
        return Cases(X[:, first:], labels, groups, columns, sparse=True, lines=lambda: numbers)


def _one_spelling(labels: list[str]) -> list[str]:
    """A label is a number, so +1, 1 and 1.0 are one class. It keeps its first spelling."""
    first: dict[float | str, str] = {}
    return [first.setdefault(float(label) if _NUMBER.fullmatch(label) else label, label) for label in labels]


def _entries(lines: list[str], place: Callable[[int], str]) -> tuple[Integers, Floats, Floats]:
    """The row, index and value of every `index:value`."""
    counts = np.array([line.count(":") for line in lines])
    filled = np.flatnonzero([bool(line) for line in lines])
    spaced = [line.replace(":", " ") for line in lines if line]
    numbers, lengths = split_numbers(spaced, None, lambda index: place(filled[index]))
    rows, indices = np.repeat(np.arange(len(lines)), counts), numbers[::2]
    faulty = filled[lengths != 2 * counts[filled]]
    if not len(faulty):
        faulty = rows[~(np.isfinite(indices) & (indices >= 0) & (indices == np.floor(indices)))]
    if len(faulty):
        raise UserError(
            f"{place(faulty[0])}: after the label, each entry must be INDEX:VALUE, such as 3:0.5."
        )
    return rows, indices, numbers[1::2]
