"""The block format of the Robot Execution Failures data."""

import numpy as np

from classlab.contract import UserError
from classlab.contract.reader import Cases, Reader, Source
from classlab_readers.fields import at_line, numbered_lines, split_numbers

_CHANNELS = ("Fx", "Fy", "Fz", "Tx", "Ty", "Tz")


class RobotFailures(Reader):
    """Blocks of a label line and then one line of three forces and three torques for each time step."""

    @classmethod
    def confidence(cls, source: Source) -> float:
        if source.suffix != ".data" or not source.path.is_file():
            return 0
        widths = [len(line.split()) for line in source.head().splitlines()[:4]]
        return 2 * (widths == [1, *3 * [len(_CHANNELS)]])

    def read(self, source: Source) -> Cases:
        numbers, lines = numbered_lines(source)
        is_label = np.array([line[0].isalpha() for line in lines])
        if not lines or not is_label[0]:
            raise UserError(f"{source.name} must start with a line that holds a label.")
        labels, steps = np.flatnonzero(is_label), np.flatnonzero(~is_label)
        place = at_line(source, [numbers[step] for step in steps])
        values, counts = split_numbers([lines[step] for step in steps], None, place)
        for step in np.flatnonzero(counts != len(_CHANNELS))[:1].tolist():
            raise UserError(f"{place(step)} has {counts[step]} numbers: it needs {', '.join(_CHANNELS)}.")
        blocks = np.split(values.reshape(-1, len(_CHANNELS)), np.searchsorted(steps, labels[1:]))
        return Cases([block.T for block in blocks], [lines[label] for label in labels], columns=_CHANNELS)
