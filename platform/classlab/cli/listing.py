"""`classlab list`. It imports no component, so that it answers at once and a broken plugin cannot stop it."""

import ast
import shutil
import textwrap
from argparse import Namespace

from classlab import registry
from classlab.cli.parser import LISTS
from classlab.errors import unknown
from classlab.publish.text import printable
from classlab.study.library import GROUPS, Library, summary


def main(options: Namespace) -> int:
    """All the names; or those of one kind, each with a line about it."""
    library = Library.installed(options.config_dir)
    if options.kind is None:
        for kind in LISTS:
            text = printable(", ".join(names(kind.removesuffix("s"), library)))
            width = max(40, shutil.get_terminal_size().columns)
            print(textwrap.fill(text, width, initial_indent=f"{kind:<14}", subsequent_indent=" " * 14))
        print("\nscikit-learn's estimators answer to their class names. More: classlab describe NAME")
        return 0
    kind = options.kind.lower().replace("_", "").replace("-", "").removesuffix("s")
    if kind != "component" and f"{kind}s" not in LISTS:
        raise unknown("kind", options.kind, (*LISTS, "components"))
    if kind in GROUPS:
        lines = [(name, summary(path)) for name, path in library.options(kind).items()]
    else:
        kinds = registry.ESTIMATOR_KINDS if kind == "component" else (kind,)
        lines = [(entry.name, summary_of(entry)) for entry in registry.entries(*kinds)]
    width = max((len(name) for name, _ in lines), default=0)
    for name, line in lines:
        print(printable(f"{name:<{width}}  {line}".rstrip()))
    return 0


def names(kind: str, library: Library) -> list[str]:
    """The entries of a config group, or the components of a kind."""
    return list(library.options(kind)) if kind in GROUPS else [entry.name for entry in registry.entries(kind)]


def summary_of(entry: registry.Entry) -> str:
    """The first line of the class's docstring, read from its source."""
    module, _, name = entry.target.partition(":")
    if entry.package == "sklearn":
        return f"scikit-learn's {name}."
    credit, path = "" if entry.provider == "classlab" else f" [{entry.provider}]", registry.location(module)
    try:
        nodes = ast.parse((path / "__init__.py" if path.is_dir() else path).read_bytes()).body if path else []
    except (OSError, SyntaxError, ValueError):
        nodes = []
    classes = (node for node in nodes if isinstance(node, ast.ClassDef) and node.name == name)
    return next((ast.get_docstring(node) or "" for node in classes), "").partition("\n")[0] + credit
