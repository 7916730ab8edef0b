"""`classlab predict`."""

import sys
from argparse import Namespace

from classlab.cli.request import READING, given
from classlab.errors import UserError
from classlab.publish.files import write_csv
from classlab.store.database import replacing
from classlab.store.quick_skops import import_skops


def main(options: Namespace) -> int:
    """Write a row for each new case."""
    import_skops()
    from classlab.model import Model

    target = options.to
    if (
        target
        and target.exists()
        and any(p.exists() and target.samefile(p) for p in (options.file, options.model))
    ):
        raise UserError(f"--to {target} would overwrite one of this command's inputs. Choose another file.")
    labelled = Model.load(options.model).label(options.file, **given(options, READING))
    if target is None:
        write_csv(labelled, sys.stdout)
    elif target.exists() and not target.is_file():  # A device or a pipe, which must not be replaced.
        write_csv(labelled, target)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as temporary:
            write_csv(labelled, temporary)
    return 0
