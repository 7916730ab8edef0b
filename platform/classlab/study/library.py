"""The folders of named YAML entries: the user's, the plugins' and the shipped one."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from classlab import registry
from classlab.errors import UserError, unknown
from classlab.paths import user_path

GROUPS = ("dataset", "method", "protocol", "experiment")


def shipped_folder() -> Path:
    """`conf`: inside the installed package, or else at the root of the checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "conf" if (package / "conf").is_dir() else package.parents[1] / "conf"


@dataclass(frozen=True)
class Library:
    """Folders laid out as `GROUP/NAME.yaml`. The first that has a name wins."""

    folders: tuple[Path, ...]

    @classmethod
    def installed(cls, extra: Iterable[Path] = ()) -> Self:
        """The folders in `extra`, then the shipped one, then those of plugins."""
        folders = [user_path(folder).resolve() for folder in extra]
        for folder in folders:
            if not folder.is_dir():
                raise UserError(f"--config-dir {folder} is not a folder.")
        folders.append(shipped_folder())
        for entry in registry.entries("config"):
            if location := registry.location(entry.target):
                folders.append(location)
            else:
                logging.getLogger("classlab").warning("%s has no folder %s.", entry.provider, entry.target)
        return cls(tuple(folders))

    def options(self, group: str) -> dict[str, Path]:
        """The entries of a group, by name."""
        paths = (path for folder in reversed(self.folders) for path in (folder / group).glob("*.yaml"))
        return dict(sorted({path.stem: path for path in paths}.items()))

    def find(self, group: str, name: str, also_known: Iterable[str] = ()) -> Path:
        """The file of one entry."""
        options = self.options(group)
        if name not in options:
            raise unknown(group, name, [*also_known, *options])
        return options[name]

    def has_group(self, name: str) -> bool:
        """Whether any folder has a group of this name."""
        return bool(name) and any((folder / name).is_dir() for folder in self.folders)


def summary(path: Path) -> str:
    """What an entry is: the comment that opens its file."""
    for line in path.read_text("utf-8-sig", errors="replace").splitlines():
        if not line.startswith("#"):
            break
        if "@package" not in line:
            return line.lstrip("# ")
    return ""
