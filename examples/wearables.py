"""Writes simulated recordings of a wrist accelerometer: `python examples/wearables.py`.

`wearables/` gets a folder for each subject, with a file for each activity. `tuesday.csv` is a new subject who
does one thing after another. Stamps jitter, the sensor drops out, and two models of it differ in their rate.
"""

from pathlib import Path

import numpy as np
import pandas as pd

GAITS = {"sit": (0.3, 0.05), "walk": (1.8, 0.35), "stairs": (1.55, 0.42), "run": (2.7, 0.9)}
"""Steps a second, and the swing in g."""
TUESDAY = [("sit", 20), ("walk", 30), ("run", 25), ("walk", 15), ("sit", 20)]


def recording(bouts, rate, random):
    """One subject's activities, each for so many seconds, with a gap of three seconds somewhere."""
    activity = np.repeat([name for name, _ in bouts], [seconds * rate for _, seconds in bouts])
    time = (np.arange(len(activity)) + random.uniform(0, 0.4, len(activity))) / rate
    pace, swing = np.array([GAITS[name] for name in activity]).T * random.normal(1, [[0.04], [0.1]])
    phase = 2 * np.pi * np.cumsum(pace * np.diff(time, prepend=0))
    waves = np.sin([phase, phase / 2, 2 * phase]) * [[1], [0.6], [0.3]]
    x, y, z = swing * waves + random.normal([[0], [0], [1]], 0.05) + random.normal(0, 0.15, waves.shape)
    frame = pd.DataFrame({"time": time.round(4), "x": x.round(3), "y": y.round(3), "z": z.round(3)})
    gap = random.uniform(0.3, 0.4) * time[-1]
    return frame.assign(label=activity)[(time < gap) | (time > gap + 3)]


def write(folder=Path()):
    random = np.random.default_rng(0)
    for number, subject in enumerate(["s1", "s2", "s3", "s4", "s5", "s6"]):
        (folder / "wearables" / subject).mkdir(parents=True, exist_ok=True)
        for name in GAITS:
            frame = recording([(name, 24)], 100 if number % 3 == 2 else 50, random).drop(columns="label")
            frame.to_csv(folder / "wearables" / subject / f"{name}.csv", index=False)
    (folder / "wearables" / "README.txt").write_text("Simulated recordings of a wrist accelerometer.\n")
    recording(TUESDAY, 100, random).to_csv(folder / "tuesday.csv", index=False)


if __name__ == "__main__":
    write()
