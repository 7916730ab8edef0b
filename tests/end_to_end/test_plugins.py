"""Outside packages, installed for real in an environment of their own that also sees this one's libraries."""

import site
import subprocess
import sysconfig
import venv
from pathlib import Path

import pandas as pd
import pytest

pytestmark = pytest.mark.xdist_group("plugins")

KINDS = ("classifier", "transformer", "distance", "reader")
SCAFFOLDS = {f"my_{kind}": (kind, "table") for kind in KINDS} | {
    f"series_{k}": (k, "series") for k in KINDS[:3]
}
FAULTY = """
from classlab.contract import Facts, Transformer

class Careless(Transformer):
    def _transform(self, X):
        X -= 1
        return X

class Peeking(Transformer):
    def _transform(self, X):
        return X - X.mean(axis=0)

class Boastful(Transformer):
    facts = Facts(learns=False)

    def _fit(self, X, y):
        self.mean_ = X.mean(axis=0)

    def _transform(self, X):
        return X - getattr(self, "mean_", 0)
"""
PROJECT = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
[project]
name = "faulty"
version = "1"
[project.entry-points."classlab.transformers"]
careless = "faulty:Careless"
peeking = "faulty:Peeking"
boastful = "faulty:Boastful"
broken = "faulty.broken:Broken"
euler = "faulty:Peeking"
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("author")


@pytest.fixture(scope="module")
def python(home):
    """Runs a module in the author's environment, which has the scaffolds and a faulty package."""
    venv.create(home / "env")
    packages = Path(sysconfig.get_path("purelib", vars={"base": home / "env"}))
    (packages / "outer.pth").write_text(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")

    def run(*arguments, status=0):
        command = [home / "env/bin/python", "-m", *arguments]
        done = subprocess.run(command, cwd=home, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    for name, (kind, takes) in SCAFFOLDS.items():
        run("classlab", "new", name, "--kind", kind, "--takes", takes)
    (source := home / "bad/src/faulty").mkdir(parents=True)
    (home / "bad/pyproject.toml").write_text(PROJECT)
    (source / "__init__.py").write_text(FAULTY)
    (source / "broken.py").write_text("import a_library_that_is_absent")
    editable = [f"--editable=./{folder}" for folder in ("bad", *SCAFFOLDS)]
    run("pip", "install", "--no-deps", "--no-index", "--no-build-isolation", *editable)
    return run


@pytest.mark.parametrize("kind", KINDS)
def test_a_scaffold_passes_its_checks_and_runs_its_experiment(python, home, kind):
    name = f"my_{kind}"
    assert f"ok      {kind} {name}" in python("classlab", "check", name)
    python("classlab", f"+experiment={name}", "protocol.repeats=1")
    summary = pd.read_csv(home / "results" / name / "summary.csv").groupby("method").accuracy.mean()
    assert summary[name] > summary["majority"] + 0.3


def test_the_scaffolds_for_series_learn(python, home):
    names = [name for name, (_, takes) in SCAFFOLDS.items() if takes == "series"]
    python("classlab", f"+experiment={names[0]}", f"method=[{','.join(names)},majority]", "dataset=lp1")
    summary = pd.read_csv(home / "results" / names[0] / "summary.csv").set_index("method").accuracy
    assert (summary[names] > summary["majority"] + 0.1).all()


def test_a_scaffolds_own_test_passes(python):
    assert f"{len(SCAFFOLDS)} passed" in python("pytest", *SCAFFOLDS)


def test_editing_a_plugin_reruns_its_fits_and_no_others(python, home):
    line = ("classlab", "method=[my_classifier,lda]", "protocol.repeats=2", "--out", "edits")
    python(*line)
    source = home / "my_classifier/src/classlab_my_classifier/__init__.py"
    source.write_text((original := source.read_text()).replace("return scores", "return -scores"))
    try:
        assert "4 fits, 2 already stored" in python(*line)
    finally:
        source.write_text(original)
    assert pd.read_csv(home / "edits/wine/summary.csv").set_index("method").accuracy["my_classifier"] < 0.2


def test_editing_a_plugins_data_file_reruns_its_fits_too(python, home):
    line = ("classlab", "plan", "method=[my_transformer,lda]", "protocol.repeats=2", "--out", "data_edits")
    weights = home / "my_transformer/src/classlab_my_transformer/weights.csv"
    weights.write_text("1,2,3")
    python(line[0], *line[2:])
    weights.write_text("1,2,4")
    assert "4 fits: 2 already stored" in python(*line)


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("broken", "No module named 'a_library_that_is_absent'"),
        ("euler", "Rename or uninstall one"),
        ("careless", "changes its input in place"),
        ("peeking", "depends on the other test cases"),
        ("boastful", "Remove Facts(learns=False)"),
    ],
)
def test_a_faulty_plugin_is_caught(python, name, advice):
    assert advice in python("classlab", "check", name, status=1)


def test_a_broken_plugin_is_listed_and_explained_when_used(python):
    assert "broken" in python("classlab", "list", "transformers")
    assert "a_library_that_is_absent" in python("classlab", "describe", "broken", status=2)


@pytest.mark.parametrize(("name", "cause"), [("crc", "taken"), ("tracks", "taken"), ("../x", "cannot name")])
def test_new_refuses_a_name_that_would_not_work(cli, tmp_path, name, cause):
    assert cause in cli("new", name, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_new_leaves_an_existing_folder_alone(cli, tmp_path):
    (tmp_path / "idea").mkdir()
    assert "exists" in cli("new", "idea", status=2).stderr
    assert not list((tmp_path / "idea").iterdir())
