import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import classlab

FILES = {
    "plugin/__init__.py": "",
    "plugin/outer.py": """
from classlab.contract.compiled import kernel
from classlab.contract.lanes import repeat, total
from . import inner

@kernel("float64(float64)")
def answer(x):
    return total(repeat(inner.scaled(x), 2))
""",
    "plugin/inner.py": """
from classlab.contract.compiled import inlined
from settings import FACTOR

@inlined()
def scaled(x):
    return FACTOR * x
""",
    "plugin/unrelated.py": "",
    "settings.py": "FACTOR = 3\n",
}
ASK = "from plugin.outer import answer; print(answer(1.0), len(answer.stats.cache_hits))"


@pytest.fixture
def run(tmp_path):
    """Runs Python beside a plugin and a copy of the core, and gives the answer and whether it was cached."""
    for name, source in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(source)
    shutil.copytree(Path(classlab.__file__).parent, tmp_path / "classlab")

    def run(code=ASK, **variables):
        env = os.environ | {"NUMBA_CACHE_DIR": ""} | variables
        output = subprocess.check_output([sys.executable, "-B", "-c", code], cwd=tmp_path, env=env)
        answer, hits = output.split()
        return float(answer), int(hits) > 0

    return run


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_an_edit_to_any_source_of_a_kernel_compiles_it_again(run, tmp_path):
    assert run() == (6, False)
    (tmp_path / "plugin/unrelated.py").write_text("NEW = 1\n")
    assert run() == (6, True)
    edit(tmp_path / "plugin/inner.py", "FACTOR * x", "FACTOR + x")
    assert run() == (8, False)
    edit(tmp_path / "settings.py", "3", "4")
    assert run() == (10, False)
    with (tmp_path / "classlab/contract/lanes.py").open("a") as lanes:
        lanes.write("total = largest\n")
    assert run() == (5, False)


def test_code_imported_before_an_edit_is_not_kept_as_the_new_code(run):
    late_edit = (
        "import time, pathlib, classlab.registry, settings; time.sleep(0.05);"
        "pathlib.Path('settings.py').write_text('FACTOR = 5');"
    )
    assert run(late_edit + ASK) == (6, False)
    assert run() == (10, False)


def test_kernels_run_where_no_folder_is_writable(run, tmp_path):
    blocked = tmp_path / "plugin/__pycache__"
    blocked.touch()  # Unlike a permission, a file in a folder's place stops root too.
    assert run(HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == (6, False)
