"""Reading a long CSV file of recordings, and cutting it into windows at one rate."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from race import Race, close

N_SUBJECTS, N_BOUTS, BOUT = 50, 20, 10_000
RATE, WINDOW, STRIDE = 50, 100, 50
ACTIVITIES = np.array(["sit", "stand", "walk", "stairs", "run"])


def content():
    """10 million rows of three channels at about 50 Hz, with jittered stamps and about 2,000 gaps."""
    random, parts = np.random.default_rng(0), []
    for subject in range(N_SUBJECTS):
        n = N_BOUTS * BOUT
        pauses = np.cumsum(30 * (random.random(n) < 1 / 5000))
        time = (np.arange(n) + random.uniform(0, 0.3, n)) / RATE + pauses
        frame = pd.DataFrame({"subject": f"s{subject}", "time": time.round(4)})
        frame[["x", "y", "z"]] = random.normal(size=(n, 3)).round(4)
        frame["activity"] = np.resize(ACTIVITIES, N_BOUTS).repeat(BOUT)
        parts.append(frame.to_csv(index=False, header=not subject).encode())
    return (b"".join(parts),)


def from_file(read):
    def contestant(text):
        folder = tempfile.TemporaryDirectory()
        Path(folder.name, "recordings.csv").write_bytes(text)
        return lambda: read(Path(folder.name, "recordings.csv"))

    return contestant


def ours(path):
    import classlab

    data = classlab.load(path, target="activity", group="subject", time="time", window="2s", stride="1s")
    return data.X, data.y, data.groups


def script(path, **reading):
    """What a practised user writes: pandas to read and group, NumPy to interpolate and cut."""
    frame = pd.read_csv(path, **reading)
    steps = frame.groupby("subject", observed=True)["time"].diff()
    breaks = ~steps.between(0, 5 / RATE) | (frame["activity"] != frame["activity"].shift())
    windows, labels, groups = [], [], []
    for _, piece in frame.groupby(breaks.cumsum()):
        time = piece["time"].to_numpy()
        grid = time[0] + np.arange(round((time[-1] - time[0]) * RATE) + 1) / RATE
        if len(grid) >= WINDOW:
            even = np.array([np.interp(grid, time, piece[name]) for name in "xyz"])
            windows.append(sliding_window_view(even, WINDOW, 1)[:, ::STRIDE].swapaxes(0, 1))
            labels += [piece["activity"].iloc[0]] * len(windows[-1])
            groups += [piece["subject"].iloc[0]] * len(windows[-1])
    return np.concatenate(windows), np.array(labels), np.array(groups)


def tuned_script(path):
    return script(path, engine="pyarrow", dtype={"subject": "category", "activity": "category"})


def agree(ours, theirs):
    return close(ours[0], theirs[0]) and all(map(np.array_equal, ours[1:], theirs[1:]))


RACES = [
    Race(
        "Read and cut 10 million rows",
        content,
        from_file(ours),
        {"pandas": from_file(script), "pandas with Arrow's parser": from_file(tuned_script)},
        agree,
    )
]
