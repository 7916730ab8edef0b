"""The package as users install it, in an environment that borrows only this one's libraries."""

import site
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest


@pytest.mark.parametrize("source", ["{}", "git+file://{}"], ids=["wheel", "git"])
def test_the_main_job_runs_from_another_folder(request, tmp_path, source):
    venv.create(tmp_path / "env")
    packages = Path(sysconfig.get_path("purelib", vars={"base": tmp_path / "env"}))
    (packages / "outer.pth").write_text(site.getsitepackages()[0])
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    pip = [
        tmp_path / "env/bin/python",
        "-m",
        "pip",
        "install",
        *options,
        source.format(request.config.rootpath),
    ]
    subprocess.run(pip, cwd=tmp_path, check=True)
    assert (packages / "classlab/conf/config.yaml").is_file()
    assert not (packages / "platform").exists()
    command = [tmp_path / "env/bin/classlab", "+experiment=leaf_scrc", "protocol.repeats=2"]
    assert "scrc" in subprocess.check_output(command, cwd=tmp_path, text=True)
    assert (tmp_path / "results/leaf_scrc/report.html").is_file()
