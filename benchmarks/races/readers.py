"""From a file to X and y, beside the loader that a user would call.

classlab's time includes typing the columns and the whole audit. Where the peer is the very library call that
classlab makes (Parquet, .npz, .mat), the script also looks for gaps, constant columns and copied rows.
"""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from race import Race, close, data_folder


@cache
def scratch():
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


def numbers(*shape):
    rng = np.random.default_rng(0)
    return rng.normal(size=shape).round(5), rng.choice(["ash", "elm", "oak"], shape[0])


def table(n_cases, n_features):
    import pandas as pd

    X, y = numbers(n_cases, n_features)
    return pd.DataFrame(X).add_prefix("x").assign(label=y)


def mixed(n_cases):
    frame, rng = table(n_cases, 10), np.random.default_rng(1)
    frame.iloc[:, :3] = frame.iloc[:, :3].mask(rng.random((n_cases, 3)) < 0.05)
    return frame.assign(
        **{f"c{j}": rng.choice(["north", "south", "east", "west"], n_cases) for j in range(5)}
    )


def long_table(n_cases, n_times):
    labels = np.repeat(numbers(n_cases)[1], n_times)
    case, step = np.divmod(np.arange(n_cases * n_times), n_times)
    return table(n_cases * n_times, 6).assign(label=labels, case=case, step=step)


def saved(name, write):
    def inputs():
        write(scratch() / name)
        return (str(scratch() / name),)

    return inputs


def csv(name, make, **options):
    return saved(name, lambda path: make().to_csv(path, index=False, **options))


def shared(name):
    return lambda: (str(data_folder() / name),)


def write_folder(path):
    for case, rows in long_table(500, 100).groupby("case"):
        (path / rows.label.iloc[0]).mkdir(parents=True, exist_ok=True)
        rows.iloc[:, :6].to_csv(path / rows.label.iloc[0] / f"{case:03}.csv", index=False)


def write_arff(path):
    header = "".join(f"@attribute x{j} numeric\n" for j in range(20)) + "@attribute label {ash,elm,oak}\n"
    path.write_text(f"@relation r\n{header}@data\n{table(20_000, 20).to_csv(index=False, header=False)}")


def write_svmlight(path):
    from sklearn.datasets import dump_svmlight_file

    X, y = numbers(20_000, 50)
    dump_svmlight_file(X.clip(0), (y == "oak") + 1, str(path), zero_based=False)


def write_ucr(path):
    X, y = numbers(1000, 1000)
    np.savetxt(path, np.column_stack([(y == "oak") + 1, X]), fmt="%g", delimiter="\t")


def write_mat(path):
    from scipy.io import savemat

    X, y = numbers(50_000, 50)
    savemat(path, {"X": X, "y": (y == "oak") + 1}, do_compression=True)


def ours(**spec):
    def make(path):
        import classlab

        def call():
            data = classlab.load(path, **spec)
            return data.X.select_dtypes("number").to_numpy() if data.kind == "frame" else data.X, data.y

        return call

    return make


def split(frame):
    return frame.drop(columns="label").select_dtypes("number").to_numpy(), frame["label"].to_numpy()


def pandas(reader, then=split, **options):
    def make(path):
        import pandas as pd

        return lambda: then(getattr(pd, reader)(path, **options))

    return make


def csv_peers(then=split, **options):
    return {"pandas": pandas("read_csv", then, **options)}


def looked_over(X, y):
    import pandas as pd

    np.isnan(X).any(), np.ptp(X, axis=0), pd.DataFrame(X).duplicated(), np.unique(y, return_counts=True)
    return X, y


def gathered(frame):
    cases = frame.sort_values(["case", "step"]).groupby("case")
    return np.stack([rows.to_numpy().T for _, rows in cases[list(frame.columns[:6])]]), cases.label.first()


def windowed(frame):
    runs = frame.groupby((frame.label != frame.label.shift()).cumsum())
    arrays = [(rows.iloc[:, :6].to_numpy().T, rows.label.iloc[0]) for _, rows in runs]
    cut = [(x[:, i : i + 128], label) for x, label in arrays for i in range(0, x.shape[1] - 127, 64)]
    return np.stack([x for x, _ in cut]), [label for _, label in cut]


def pandas_folder(path):
    import pandas as pd

    def call():
        files = sorted(Path(path).glob("*/*.csv"))
        return np.stack([pd.read_csv(file).to_numpy().T for file in files]), [
            file.parent.name for file in files
        ]

    return call


def aeon(loader):
    def make(path):
        from aeon import datasets

        return lambda: getattr(datasets, loader)(path)[:2]

    return make


def scipy_arff(path):
    import pandas as pd
    from scipy.io.arff import loadarff

    return lambda: split(pd.DataFrame(loadarff(path)[0]))


def sklearn_svmlight(path):
    from sklearn.datasets import load_svmlight_file

    def call():
        X, y = load_svmlight_file(path)
        return X.toarray(), y

    return call


def numpy_npz(path):
    return lambda: looked_over(**np.load(path))


def scipy_mat(path):
    from scipy.io import loadmat

    def call():
        variables = loadmat(path)
        return looked_over(variables["X"], variables["y"].ravel())

    return call


def same(ours, theirs):
    """The same numbers, and the same classes, however each side spells their labels."""
    classes = [np.unique(np.asarray(y).astype(str), return_inverse=True)[1] for _, y in (ours, theirs)]
    return close(np.nan_to_num(ours[0]), np.nan_to_num(theirs[0])) and np.array_equal(*classes)


def race(name, inputs, peers, target=2.0, **spec):
    return Race(name, inputs, ours(**spec), peers, same, target)


RACES = [
    race("CSV, 300 x 15", csv("small.csv", lambda: table(300, 15)), csv_peers(), 1),
    race("CSV, 200,000 x 20", csv("tall.csv", lambda: table(200_000, 20)), csv_peers()),
    race("CSV, 200 x 10,000", csv("wide.csv", lambda: table(200, 10_000)), csv_peers()),
    race("CSV, 100,000 x 15, gaps and categories", csv("mixed.csv", lambda: mixed(100_000)), csv_peers()),
    race(
        "CSV, 100,000 x 20, decimal commas",
        csv("commas.csv", lambda: table(100_000, 20), sep=";", decimal=","),
        csv_peers(sep=";", decimal=","),
    ),
    race(
        "Long table, 2,000 series x 100 steps",
        csv("long.csv", lambda: long_table(2000, 100)),
        csv_peers(gathered),
        case="case",
        time="step",
    ),
    race(
        "Windows of a recording, 200,000 steps",
        csv("recording.csv", lambda: long_table(100, 2000).iloc[:, :7]),
        csv_peers(windowed),
        window=128,
        stride=64,
    ),
    race("Folder, 500 files", saved("folder", write_folder), {"pandas": pandas_folder}),
    race(
        "xlsx, 5,000 x 20",
        saved("t.xlsx", lambda path: table(5000, 20).to_excel(path, index=False)),
        {"pandas": pandas("read_excel")},
    ),
    race(
        "Parquet, 200,000 x 20",
        saved("t.parquet", lambda path: table(200_000, 20).to_parquet(path)),
        {"pandas": pandas("read_parquet", lambda frame: looked_over(*split(frame)))},
    ),
    race(
        ".npz, 50,000 x 50",
        saved("t.npz", lambda path: np.savez(path, **dict(zip("Xy", numbers(50_000, 50), strict=True)))),
        {"NumPy": numpy_npz},
    ),
    race(".mat, 50,000 x 50", saved("t.mat", write_mat), {"SciPy": scipy_mat}, 1),
    race("ARFF, 20,000 x 20", saved("t.arff", write_arff), {"SciPy": scipy_arff}),
    race(
        "Relational ARFF, RacketSports",
        shared("RacketSports/RacketSports_TRAIN.arff"),
        {"aeon": aeon("load_from_arff_file")},
    ),
    race("svmlight, 20,000 x 50", saved("t.svm", write_svmlight), {"scikit-learn": sklearn_svmlight}),
    race(".ts, NATOPS", shared("NATOPS/NATOPS_TRAIN.ts"), {"aeon": aeon("load_from_ts_file")}),
    race("UCR .tsv, 1,000 x 1,000", saved("T_TRAIN.tsv", write_ucr), {"aeon": aeon("load_from_tsv_file")}),
]
