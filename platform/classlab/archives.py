"""The layout of the UCR and UEA archives: `NAME/NAME_TRAIN.*` beside `NAME/NAME_TEST.*`."""

import glob
from pathlib import Path

from classlab.errors import UserError

_PREFERRED = (".ts", ".tsv", ".arff")
"""The archives ship a data set in several formats. tsml-eval reads the first of these."""


def held_back(train: Path) -> Path | None:
    """The test file beside a training file, if their names say that they are a pair."""
    for part, other in (("_TRAIN.", "_TEST."), ("_train.", "_test.")):
        name, found, suffix = train.name.rpartition(part)
        if found and (test := train.with_name(name + other + suffix)).is_file():
            return test
    return None


def sets_in(folder: Path) -> dict[str, dict[str, str]]:
    """The `dataset` entries of an archive, or of one of its folders. Empty for any other path."""
    places = [folder] if _training_files(folder) else sorted(folder.glob("*/"), key=lambda p: p.name.lower())
    trains = {place.name: files for place in places if (files := _training_files(place))}
    pairs = {name: [(f, test) for f in files if (test := held_back(f))] for name, files in trains.items()}
    if not any(pairs.values()):
        return {}
    if lone := next((name for name in pairs if not pairs[name]), None):
        raise UserError(
            f"{trains[lone][0]} has no {lone}_TEST file of the same format beside it. Add that, or move "
            f"{lone} out of the archive."
        )
    return {name: {"path": str(found[0][0]), "test_path": str(found[0][1])} for name, found in pairs.items()}


def _training_files(folder: Path) -> list[Path]:
    files = sorted(folder.glob(f"{glob.escape(folder.name)}_TRAIN.*"))
    return sorted(files, key=lambda file: (*_PREFERRED, file.suffix).index(file.suffix))
