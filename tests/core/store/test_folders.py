import json
import sys
import tempfile
from pathlib import Path

import pytest

from classlab import UserError
from classlab.store import database, folders

FIRST = {"config.yaml": "seed: 0\n", "report.html": "first", "figures/a.png": "a"}
SECOND = {"config.yaml": "seed: 1\n", "report.html": "second", "figures/b.png": "b"}


class Study:
    """A study's folder, with the record that tells what was published there."""

    def __init__(self, record, out):
        self.record, self.out, self.folder = record, out, out / "study"

    def publish(self, files):
        staged = Path(tempfile.mkdtemp(dir=self.out))
        write(staged, files)
        folders.publish(self.record, staged, self.out, "study", 1)

    def list_only(self, files):
        """As format 1 recorded them."""
        self.record.execute("UPDATE folders SET files = ?", (json.dumps(list(files)),))

    def files(self):
        return {name: text for name, text in read(self.folder).items() if not name.startswith("set-aside")}

    def set_aside(self):
        return {name: text for aside in self.folder.glob("set-aside-*") for name, text in read(aside).items()}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def read(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


@pytest.fixture
def study(tmp_path):
    with database.opened(tmp_path, create=True) as record:
        study = Study(record, tmp_path)
        study.publish(FIRST)
        yield study


def test_untouched_files_are_replaced_and_the_users_own_stay(study):
    write(study.folder, {"notes.txt": "mine"})
    study.publish(SECOND)
    assert (study.files(), study.set_aside()) == (SECOND | {"notes.txt": "mine"}, {})


@pytest.mark.parametrize("name", [*FIRST, "figures/b.png", "figures/b.png/inner.txt"])
def test_what_the_user_wrote_is_set_aside_once(study, name):
    write(study.folder, {name: "mine: ["})
    for _ in range(2):
        study.publish(SECOND)
    assert (study.files(), study.set_aside()) == (SECOND, {name: "mine: ["})


def test_a_commented_config_stays_for_as_long_as_it_describes_the_study(study):
    commented = {"config.yaml": "# For the appendix.\nseed: 1  # Was 0.\n"}
    write(study.folder, commented)
    study.publish(SECOND)
    assert (study.files(), study.set_aside()) == (SECOND | commented, {})
    study.publish(FIRST)
    assert (study.files(), study.set_aside()) == (FIRST, commented)


def test_files_without_digests_are_kept_unless_they_would_be_written_the_same(study):
    study.list_only(FIRST)
    study.publish(SECOND | {"report.html": "first"})
    assert study.set_aside() == {"config.yaml": "seed: 0\n", "figures/a.png": "a"}


def test_a_record_cannot_name_files_outside_the_folder(study):
    write(study.out, {"thesis.tex": "mine"})
    study.list_only(["../thesis.tex"])
    study.publish(FIRST)
    assert (study.out / "thesis.tex").read_text() == "mine"


def test_files_of_an_interrupted_publishing_are_still_known(study, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", lambda *_, **__: sys.exit())
        with pytest.raises(SystemExit):
            study.publish(SECOND)
    assert study.files() == FIRST | SECOND
    study.publish({"report.html": "third"})
    assert (study.files(), study.set_aside()) == ({"report.html": "third"}, {})


@pytest.mark.parametrize("name", ["at 10:30", "why?", "a*b", "done.", "NUL", "aux.v2"])
def test_a_name_that_windows_bars_is_refused_there_before_any_work(tmp_path, monkeypatch, name):
    monkeypatch.setattr(sys, "platform", "win32")
    folders.check_place(tmp_path, "auxin_seed=1")
    with pytest.raises(UserError, match="Choose another name="):
        folders.check_place(tmp_path, name)
