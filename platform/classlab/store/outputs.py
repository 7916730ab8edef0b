"""Files that a command writes where the user says. The cache remembers them, to tell them from the user's."""

from collections.abc import Mapping
from contextlib import suppress
from hashlib import file_digest
from pathlib import Path

from platformdirs import user_cache_path

from classlab.digest import digest
from classlab.errors import UserError


def claim(files: Mapping[Path, Path], command: str) -> None:
    """Refuse unless each path is free, empty, or as `command` left it; and remember what is to replace it."""
    new = {path: _sha256(content) for path, content in files.items()}
    for path, content in new.items():
        ours = [content]
        with suppress(OSError):
            ours.append(_memo(path).read_text("ascii"))
        if path.is_dir() or (path.exists() and path.stat().st_size and _sha256(path) not in ours):
            raise UserError(
                f"--to would replace {path}, a file that {command} did not write, or that was edited since. "
                "Choose another name, or delete that file first."
            )
    with suppress(OSError):  # With no cache, the same content can still be written again.
        for path, content in new.items():
            _memo(path).parent.mkdir(parents=True, exist_ok=True)
            _memo(path).write_text(content, "ascii")


def _memo(path: Path) -> Path:
    return user_cache_path("classlab") / "predictions" / digest(str(path.resolve()))


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
