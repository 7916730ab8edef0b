import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data_folder():
    """The public data sets that the package does not bundle."""
    if "CLASSLAB_DATA" not in os.environ:
        pytest.skip("CLASSLAB_DATA is not set")
    return Path(os.environ["CLASSLAB_DATA"])


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in `tmp_path`, and checks its exit status."""

    def run(*arguments, status=0, env=None, cwd=tmp_path):
        done = subprocess.run(
            [sys.executable, "-m", "classlab", *map(str, arguments)],
            cwd=cwd,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


def pytest_configure():
    if "CLASSLAB_DATA" in os.environ:  # Tests run commands from other folders.
        os.environ["CLASSLAB_DATA"] = str(Path(os.environ["CLASSLAB_DATA"]).resolve())
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
