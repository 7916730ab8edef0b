"""The tab-separated format of the UCR archive."""

import re

from classlab.contract.reader import Cases, Reader, Source
from classlab_readers.fields import at_line, numbered_lines, split_series

_NUMBER = re.compile(rb"(\xef\xbb\xbf)?[-+.\deE Na]*")


class Ucr(Reader):
    """Series of one channel, as in the UCR archive: a line holds a label and then the values.

    It is chosen for NAME_TRAIN.tsv and NAME_TEST.tsv where the first line holds numbers.
    """

    @classmethod
    def confidence(cls, source: Source) -> float:
        if not re.search(r"_(TRAIN|TEST)\.(?i:tsv)", source.name) or source.path.is_dir():
            return 0
        fields = re.split(rb"[\t,]", b"".join(source.head().splitlines()[:1]))
        return 2 * (len(fields) > 3 and all(_NUMBER.fullmatch(field) for field in (fields[0], fields[-1])))

    def read(self, source: Source) -> Cases:
        numbers, lines = numbered_lines(source)
        separator = next((each for each in "\t," if lines and each in lines[0]), None)
        rows = [line.split(separator, 1) for line in lines]
        series = split_series([row[1:] for row in rows], separator, at_line(source, numbers))
        return Cases(series, [row[0] for row in rows])
