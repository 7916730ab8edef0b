import subprocess
import sys

import pytest
import yaml

from classlab.cli.completion import candidates


def imported(done):
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


@pytest.mark.parametrize(
    ("line", "status"), [("--help", 0), ("list", 0), ("list classifiers", 0), ("lsit", 2)]
)
def test_no_numerical_library_is_imported(cli, line, status):
    modules = imported(cli(*line.split(), status=status, env={"PYTHONPROFILEIMPORTTIME": "1"}))
    assert "argparse" in modules
    assert not modules & {"numpy", "hydra", "mlflow"}


def test_a_finished_study_is_answered_again_with_no_fit(cli):
    first, again = cli("method=lda"), cli("method=lda")
    assert again.stdout == first.stdout
    assert "10 fits, 10 already stored" in again.stderr


def test_describe_shows_every_entry_with_the_name(cli):
    said = cli("describe", "crc").stdout
    assert all(text in said for text in ("classifier crc", "method crc", "takes table", "tune: 10, 1, 0.1"))


def test_cfg_prints_the_config_and_stops(cli, tmp_path):
    config = yaml.safe_load(cli("+experiment=leaf_scrc", "--cfg", "job", "seed=4").stdout)
    assert (config["seed"], list(config["method"]), list(tmp_path.iterdir())) == (
        4,
        ["crc", "ecrc", "scrc"],
        [],
    )


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["rep"], ["report", "reproduce"]),
        (["+experiment=le"], ["+experiment=leaf_scrc"]),
        (["plan", "dataset=[wine,gl"], ["dataset=[wine,glass"]),
        (["fit", "--t"], ["--to"]),
        (["--data", ""], []),
    ],
)
def test_completion(words, expected):
    assert candidates(words) == expected


def test_bash_completes_a_method(cli):
    ask = 'COMP_LINE="classlab method=scr"; COMP_POINT=${#COMP_LINE}; _classlab; echo "${COMPREPLY[@]}"'
    assert (
        subprocess.check_output(["bash", "-c", cli("completion", "bash").stdout + ask], text=True) == "scrc\n"
    )


def test_the_platform_package_is_still_the_standard_module(request):
    code = "import platform, uuid; print(platform.python_version())"
    said = subprocess.check_output([sys.executable, "-c", code], cwd=request.config.rootpath, text=True)
    assert sys.version.startswith(said.strip())
