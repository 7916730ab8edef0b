import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data_folder():
    """The public data sets that the package does not bundle."""
    if "CLASSLAB_DATA" not in os.environ:
        pytest.skip("CLASSLAB_DATA is not set")
    return Path(os.environ["CLASSLAB_DATA"])


@pytest.fixture(scope="session")
def inputs(data_folder):
    """Small files as people save them."""
    return data_folder.parent / "inputs"


@pytest.fixture(scope="session")
def cli_in():
    """Runs the real command in a folder, and checks its exit status."""

    def run(folder, *arguments, status=0, env=None, **options):
        done = subprocess.run(
            [sys.executable, "-m", "classlab", *map(str, arguments)],
            cwd=folder,
            env=os.environ | {"COLUMNS": "200"} | (env or {}),
            capture_output=True,
            text=True,
            timeout=300,
            **options,
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture
def cli(cli_in, tmp_path):
    return partial(cli_in, tmp_path)


@pytest.fixture
def page():
    """A page of the system's Chromium, or else of Playwright's own. `errors` lists what its console shows."""
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or playwright.chromium.executable_path
        if not Path(path).exists():
            pytest.skip("needs a browser: install chromium, or run `playwright install chromium`")
        browser = playwright.chromium.launch(executable_path=path)
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        page.errors = []
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
        yield page
        browser.close()


def pytest_addoption(parser):
    parser.addoption(
        "--write-docs", action="store_true", help="put the examples' output and pictures in the docs"
    )


def pytest_configure():
    if "CLASSLAB_DATA" in os.environ:  # Tests run commands from other folders.
        os.environ["CLASSLAB_DATA"] = str(Path(os.environ["CLASSLAB_DATA"]).resolve())
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
