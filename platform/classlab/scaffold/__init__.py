"""Writes a small plugin package that works as it is."""

import random
import re
from pathlib import Path
from string import Template

from classlab import registry
from classlab.errors import UserError
from classlab.study.library import GROUPS, Library

_TEMPLATES = Path(__file__).parent / "templates"
_NAME = re.compile(r"(?!(null|true|false|inf|nan|data|use)$)[a-z][a-z0-9]*([_-][a-z0-9]+)*", re.IGNORECASE)
_STEPS = {
    "classifier": "  standard: {}\n  $name: {shrinkage: tune}",
    "transformer": "  $name: {softness: tune}\n  lda: {shrinkage: tune}",
    "distance": "  standard: {}\n  knn: {k: tune, distance: {$name: {power: tune}}}",
    "reader": "  standard: {}\n  knn: {k: 1, distance: cosine}",
    "series_classifier": "  channel_scale: {}\n  $name: {n_points: tune}",
    "series_transformer": "  $name: {n_quantiles: tune}\n  standard: {}\n  knn: {k: 1}",
    "series_distance": "  knn: {k: 1, distance: {$name: {slope_weight: tune}}}",
}
_STUDIES = {"table": ("wine, leaf", "lda, knn, scrc"), "series": ("lp1, lp4", "dtw_knn, channel_stats")}
"""The bundled data sets and the rivals of a new experiment."""


def write_package(name: str, kind: str, folder: Path, takes: str = "table") -> Path:
    """Fill `folder`, which must be new, and return the component's source file."""
    package = f"classlab_{name.lower().replace('-', '_')}"
    _check_name(name, package, folder)
    template = kind if takes == "table" else f"{takes}_{kind}"
    if template not in _STEPS:
        raise UserError(f"A {kind} takes a file, and may give either kind of data. Leave out --takes.")
    datasets, rivals = _STUDIES[takes]
    words = "".join(word.capitalize() for word in re.split("[_-]", name))
    values = {
        "name": name,
        "kind": kind,
        "package": package,
        "distribution": package.replace("_", "-"),
        "cls": (words.removesuffix(kind.title()) or "My") + kind.title(),
        "suffix": f".{package}",
        "datasets": name if kind == "reader" else datasets,
        "rivals": rivals,
    }
    values["steps"] = Template(_STEPS[template]).substitute(values)

    def filled(file: str) -> str:
        return Template((_TEMPLATES / f"{file}.in").read_text("utf-8")).substitute(values)

    source = Path("src", package)
    files = {
        Path("pyproject.toml"): filled("pyproject.toml"),
        Path("README.md"): filled("README.md"),
        Path("tests", f"test_{package}.py"): filled("test.py"),
        source / "__init__.py": filled(f"{template}.py"),
        source / "py.typed": "",
        source / "conf/method" / f"{name}.yaml": filled("method.yaml"),
        source / "conf/experiment" / f"{name}.yaml": filled("experiment.yaml"),
    }
    if kind == "reader":
        files[source / "conf/dataset" / f"{name}.yaml"] = filled("dataset.yaml")
        files[source / "conf/dataset" / f"sample.{package}"] = _sample()
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    return folder / source / "__init__.py"


def _check_name(name: str, package: str, folder: Path) -> None:
    if not _NAME.fullmatch(name):
        raise UserError(f"{name!r} cannot name a plugin. Use letters, digits and _, such as my_idea.")
    if folder.exists():
        raise UserError(f"{folder} exists, so it is left alone. Choose another name, or move it away.")
    library = Library.installed()
    taken = [entry.kind for entry in registry.entries(*registry.KINDS) if entry.name == name]
    taken += [group for group in GROUPS if name in library.options(group)]
    if taken or registry.location(package):
        raise UserError(
            f"The name {name!r} is taken by an installed {[*taken, 'package'][0]}. Choose another."
        )


def _sample() -> str:
    """Made-up cases in the format that the reader's template reads."""
    draw, lines = random.Random(0), []
    for index in range(90):
        cells = (f"{key}={draw.gauss(2 * (place == index % 3), 1):.2f}" for place, key in enumerate("xyz"))
        lines.append(f"{('oak', 'ash', 'elm')[index % 3]} {' '.join(cells)}\n")
    return "".join(lines)
