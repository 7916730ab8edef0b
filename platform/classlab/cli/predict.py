"""`classlab predict`."""

import logging
import sys
import warnings
from argparse import Namespace
from pathlib import Path

import pandas as pd

from classlab.cli.request import READING, given
from classlab.errors import UserError
from classlab.model import Model
from classlab.publish.files import write_csv
from classlab.publish.text import printable
from classlab.store.database import replacing
from classlab.store.outputs import claim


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
    path = target.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as temporary:
        write_csv(labelled, temporary)
        claim({target: temporary}, "predict")
