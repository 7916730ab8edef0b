"""Times one side of some races, in that side's own environment. `run.py` starts it."""

import gc
import importlib
import pickle
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from process import Timed

SECONDS_A_CALL = 0.5
MOST_REPEATS = 200


def kilobytes(field: str) -> int:
    return int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0])


def measure(call: Callable[[], Any], clock: Callable[[], float]) -> dict[str, Any]:
    """The answer, the best time, and how far the resident memory rose during the last call."""
    times: list[float] = []
    gc.collect()
    # A short call gets at least two repeats, since the first may compile or load code.
    while (
        len(times) < MOST_REPEATS
        and sum(times[:1]) < 8
        and (len(times) < 3 or sum(times[1:]) < SECONDS_A_CALL)
    ):
        answer = None
        Path("/proc/self/clear_refs").write_text("5")  # Resets the high-water mark.
        before = kilobytes("VmRSS")
        start = clock()
        answer = call()
        times.append(answer.seconds if isinstance(answer, Timed) else clock() - start)
    if isinstance(answer, Timed):
        return vars(answer) | {"seconds": min(times)}
    return {"answer": answer, "seconds": min(times), "megabytes": (kilobytes("VmHWM") - before) / 1024}


def main(suite: str, side: str, clock: str, folder: str) -> None:
    races = importlib.import_module(f"races.{suite}").RACES
    for path in sorted(Path(folder).glob("*.inputs")):
        race, inputs = races[int(path.stem)], pickle.loads(path.read_bytes())
        contestants = {"classlab": race.ours} if side == "ours" else race.peers
        results = {name: measure(make(*inputs), getattr(time, clock)) for name, make in contestants.items()}
        path.with_suffix(f".{side}").write_bytes(pickle.dumps(results))


if __name__ == "__main__":
    main(*sys.argv[1:])
