"""A logged model, in an environment that MLflow builds from the logged files and an index."""

import json
import shutil
import site
import subprocess
import sysconfig
import urllib.request
import venv
from pathlib import Path

import pytest

from classlab.publish.tracking.address import sqlite_uri

REPACK = """
import sys, pathlib
from classlab.publish.tracking.wheels import requirements
print(*(wheel.parent.name for wheel in requirements(sys.argv[2:], pathlib.Path(sys.argv[1]))[1]))
"""


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv, and an index for the libraries")
def test_a_model_with_an_unpublished_plugin_is_served_from_a_fresh_environment(
    request, tmp_path, start, port
):
    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    venv.create(tmp_path / "env")
    packages = Path(sysconfig.get_path("purelib", vars={"base": tmp_path / "env"}))
    (packages / "outer.pth").write_text(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")
    python, examples = tmp_path / "env/bin/python", request.config.rootpath / "examples"
    run(python, "-m", "classlab", "new", "mine", "--kind", "classifier")
    [project] = (path.parent for path in tmp_path.glob("*/pyproject.toml"))
    run("uv", "pip", "install", "--python", python, "--no-deps", "--no-build-isolation", "-e", project)
    run(python, "-m", "classlab", "--data", examples / "plants.csv", "method=mine", "--jobs", "1")
    uri = run(python, "-m", "classlab", "fit", "results/plants", "--to", "plants.model").split()[-1]
    expected = run(python, "-m", "classlab", "predict", "plants.model", examples / "new_plants.csv")
    module = next((project / "src").iterdir()).name
    shutil.rmtree(project)

    env = {
        "MLFLOW_TRACKING_URI": sqlite_uri(tmp_path / "results/mlflow.db"),
        "MLFLOW_ENV_ROOT": str(tmp_path / "built"),
    }
    start("mlflow", "models", "serve", "-m", uri, "--env-manager", "uv", "--port", port, port=port, env=env)
    body, kind = (examples / "new_plants.csv").read_bytes(), {"Content-Type": "text/csv"}
    with urllib.request.urlopen(
        urllib.request.Request(f"http://127.0.0.1:{port}/invocations", body, kind)
    ) as reply:
        served = json.load(reply)["predictions"]
    assert [case["prediction"] for case in served] == [
        line.split(",")[0] for line in expected.splitlines()[1:]
    ]

    # There both are plain installs, from the logged wheels. Packing them again gives those wheels.
    [built] = (tmp_path / "built").glob("*/bin/python")
    logged = {path.name for path in (tmp_path / "results").rglob("wheel-*")}
    assert len(logged) == 2
    assert set(run(built, "-c", REPACK, tmp_path, module).split()) == logged
