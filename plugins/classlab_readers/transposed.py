"""Tables with a case in each column, as gene expression is published."""

import pandas as pd

from classlab.contract import UserError
from classlab.contract.reader import Cases, Reader, Source
from classlab_readers.fields import at_line, numbered_lines, split_series


class Transposed(Reader):
    """A case in each column: the first row holds the labels, and the first column the features' names.

    Where the second row holds no number, it has the labels, and the first row names the cases.
    """

    def read(self, source: Source) -> Cases:
        numbers, lines = numbered_lines(source)
        if len(lines) < 2:
            raise UserError(f"{source.name} needs a row of labels, and then a row for each feature.")
        separator = max(",;\t", key=lines[1].count)
        head = [[cell.strip('" ') for cell in line.split(separator)] for line in lines[:2]]
        n_head = 2 if len(lines) > 2 and _are_words(head[1][1:]) else 1
        names, _, rows = zip(*(line.partition(separator) for line in lines[n_head:]), strict=True)
        place = at_line(source, numbers[n_head:])
        features = split_series([[row] for row in rows], separator, place)
        n_cases = features[0].size
        if isinstance(features, list):
            row = next(row for row, feature in enumerate(features) if feature.size != n_cases)
            raise UserError(
                f"{place(row)} has {features[row].size} values, not {n_cases}. Write ? for a gap."
            )
        *ids, labels = (row[-n_cases:] for row in head[:n_head])
        columns = [name.strip('" ') for name in names]
        return Cases(features[:, 0].T, labels, columns=columns, names=ids[0] if ids else None)


def _are_words(cells: list[str]) -> bool:
    """Whether none is a number, and not all are gaps."""
    has_number = pd.to_numeric(pd.Series(cells), errors="coerce").notna().any()
    return not has_number and bool({cell.lower() for cell in cells} - {"", "?", "nan"})
