"""The standard library's `platform` module, which this folder would hide in the checkout.

The folder has this name so that `python -m platform` runs classlab. NumPy, `uuid` and pip import the
standard module, so its code runs here, in this module's own globals.
"""


def _become_the_standard_module() -> None:
    import os
    from importlib.machinery import SourceFileLoader
    from pathlib import Path

    source = Path(os.__file__).with_name("platform.py")
    exec(SourceFileLoader("platform", str(source)).get_code("platform"), globals())


_become_the_standard_module()
del _become_the_standard_module
