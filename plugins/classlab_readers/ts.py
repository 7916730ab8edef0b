"""The .ts format of the UEA and UCR archives, aeon and sktime."""

import re

from classlab.contract import UserError
from classlab.contract.reader import Cases, Reader, Source
from classlab_readers.fields import at_line, numbered_lines, split_series

_STAMPED_VALUE = re.compile(r"\([^()]*,([^(),]*)\)")


class Ts(Reader):
    """Series in a .ts file: a case on each line, channels parted by colons, the label last.

    Time stamps are dropped, so the steps count as evenly spaced.
    """

    suffixes = (".ts",)

    def read(self, source: Source) -> Cases:
        numbers, lines = numbered_lines(source, comment=("#", "%"))
        start = next((index + 1 for index, line in enumerate(lines) if line.lower() == "@data"), None)
        if start is None:
            raise UserError(f"{source.name} has no @data line, which a .ts file needs above its cases.")
        tags = {words[0].lower(): words[1:] for words in map(str.split, lines[:start])}
        flags = {tag for tag, words in tags.items() if words and words[0].lower() == "true"}
        rows, place = lines[start:], at_line(source, numbers[start:])
        if "@timestamps" in flags:
            rows = [_STAMPED_VALUE.sub(r"\1", row) for row in rows]
        cases = [row.split(":") for row in rows]
        labels = None
        if flags & {"@classlabel", "@targetlabel"}:
            labels = [case.pop().strip() for case in cases]
            declared = {"?", "", *tags.get("@classlabel", [])[1:]}
            for index, label in enumerate(labels):
                if len(declared) > 2 and not declared.issuperset(label.split()):
                    raise UserError(
                        f"{place(index)} ends in {label[:40]!r}, which @classLabel does not list. "
                        "Correct the line, or add the label."
                    )
            labels = ["" if label == "?" else label for label in labels]
        return Cases(split_series(cases, ",", place), labels, lines=lambda: numbers[start:])
