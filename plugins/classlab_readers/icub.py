"""The folder of the iCub grasp data."""

import re

import numpy as np

from classlab.contract import Floats, UserError
from classlab.contract.reader import Cases, Reader, Source
from classlab_readers.fields import split_numbers

_FILE = re.compile(r"([a-z_]+)_(\d+)\.txt")
_N_TRIALS, _N_JOINTS, _N_TAXELS = 20, 9, 12
_FINGERS = ("thumb", "index", "middle", "ring", "little")
_STEP = _N_JOINTS + len(_FINGERS) * (1 + _N_TAXELS)


class Icub(Reader):
    """The iCub grasps: a file OBJECT_TRIAL.txt for each case, read as the pressure on 60 taxels.

    Pressure is 255 minus the reading. Only the published cases are read: 20 trials an object, and not
    full_coke, which the author calls unreliable. `joints` adds the hand's nine joint angles as channels.
    """

    def __init__(self, joints: bool = False) -> None:
        self.joints = joints

    @classmethod
    def confidence(cls, source: Source) -> float:
        sample = source.path / "blue_bear_1.txt"
        return 2 * (sample.is_file() and Source(sample).head().split()[:1] == [b"-10000"])

    def read(self, source: Source) -> Cases:
        matches = filter(None, (_FILE.fullmatch(path.name) for path in source.path.iterdir()))
        trials = sorted((match[1], int(match[2])) for match in matches)
        trials = [(label, trial) for label, trial in trials if label != "full_coke" and trial <= _N_TRIALS]
        names = [f"{label}_{trial}" for label, trial in trials]
        columns = [f"{finger}_{taxel + 1}" for finger in _FINGERS for taxel in range(_N_TAXELS)]
        columns += [f"joint_{joint + 7}" for joint in range(_N_JOINTS) if self.joints]
        series = [self._grasp(Source(source.path / f"{name}.txt")) for name in names]
        return Cases(series, [label for label, _ in trials], columns=columns, names=names)

    def _grasp(self, source: Source) -> Floats:
        values, _ = split_numbers([source.text().strip()], None, lambda _: source.name)
        if len(values) % _STEP != 1:
            raise UserError(f"{source.name} is cut short: each time step needs {_STEP} numbers.")
        steps = values[1:].reshape(-1, _STEP).T
        pressure = 255 - steps[_N_JOINTS + len(_FINGERS) :]
        return np.vstack([pressure, steps[:_N_JOINTS]]) if self.joints else pressure
