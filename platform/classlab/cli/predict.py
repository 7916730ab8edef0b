"""`classlab predict`."""

import logging
import sys
import warnings
from argparse import Namespace
from contextlib import suppress
from hashlib import file_digest
from pathlib import Path

import pandas as pd
from platformdirs import user_cache_path

from classlab.cli.request import READING, given
from classlab.digest import digest
from classlab.errors import UserError
from classlab.model import Model
from classlab.publish.files import write_csv
from classlab.publish.text import printable
from classlab.store.database import replacing


def main(options: Namespace) -> int:
    """Write a row for each new case, and say on standard error what had to be assumed."""
    target = options.to
    if target and target.is_dir():
        raise UserError(f"--to {target} is a folder. Name a file, such as {target / 'labels.csv'}.")
    if (
        target
        and target.is_file()
        and any(p.exists() and target.samefile(p) for p in (options.file, options.model))
    ):
        raise UserError(f"--to {target} would overwrite one of this command's inputs. Choose another file.")
    model = Model.load(options.model)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default", UserWarning)
        labelled = model.label(options.file, options.segments, **given(options, READING))
    if target is None or (target.exists() and not target.is_file()):  # A pipe may lead to a terminal too.
        write_csv(_printable(labelled), target or sys.stdout)
    else:
        _save(labelled, target)
    for line in (line for warning in caught for line in str(warning.message).split("\n")):
        logging.getLogger("classlab").warning("%s", line)
    return 0


def _printable(frame: pd.DataFrame) -> pd.DataFrame:
    texts = frame.select_dtypes(exclude="number")
    spelt = {
        name: cells.map({text: printable(text) for text in cells.unique()}) for name, cells in texts.items()
    }
    return pd.DataFrame({**frame, **spelt}).rename(columns=printable)


def _save(labelled: pd.DataFrame, target: Path) -> None:
    """A file is replaced only if it is empty, or still holds what `predict` last wrote there."""
    path = target.resolve()
    memo = user_cache_path("classlab") / "predictions" / digest(str(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as temporary:
        write_csv(labelled, temporary)
        ours = [written := _sha256(temporary)]
        with suppress(OSError):
            ours.append(memo.read_text("ascii"))
        if path.exists() and path.stat().st_size and _sha256(path) not in ours:
            raise UserError(
                f"--to {target} would replace a file that predict did not write, or that was edited since. "
                "Choose another name, or delete that file first."
            )
    with suppress(OSError):  # With no cache, the same predictions can still be written again.
        memo.parent.mkdir(parents=True, exist_ok=True)
        memo.write_text(written, "ascii")


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
