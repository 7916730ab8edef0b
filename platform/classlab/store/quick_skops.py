"""Imports skops without its survey of all scikit-learn's modules, which is a quarter of a short command."""

import sklearn.utils


def import_skops() -> None:
    """The survey lists estimators to trust unasked. `model_file` decides trust itself, and needs no list.

    The list stays empty for the whole process, so only commands call this, and the Python API never does.
    """
    survey, sklearn.utils.all_estimators = sklearn.utils.all_estimators, list
    try:
        import skops.io  # noqa: F401
    finally:
        sklearn.utils.all_estimators = survey
