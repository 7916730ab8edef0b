"""Tables with a case in each column, as gene expression is published."""

from classlab.contract import UserError
from classlab.contract.reader import Cases, Reader, Source
from classlab_readers.fields import at_line, numbered_lines, split_series


class Transposed(Reader):
    """A case in each column: the first row holds the labels, and the first column the features' names."""

    def read(self, source: Source) -> Cases:
        numbers, lines = numbered_lines(source)
        if len(lines) < 2:
            raise UserError(f"{source.name} needs a row of labels, and then a row for each feature.")
        separator = max(",;\t", key=lines[1].count)
        names, _, rows = zip(*(line.partition(separator) for line in lines[1:]), strict=True)
        place = at_line(source, numbers[1:])
        features = split_series([[row] for row in rows], separator, place)
        n_cases = features[0].size
        if isinstance(features, list):
            row = next(row for row, feature in enumerate(features) if feature.size != n_cases)
            raise UserError(
                f"{place(row)} has {features[row].size} values, not {n_cases}. Write ? for a gap."
            )
        labels = [label.strip('" ') for label in lines[0].split(separator)[-n_cases:]]
        return Cases(features[:, 0].T, labels, columns=[name.strip('" ') for name in names])
