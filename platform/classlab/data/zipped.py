"""Data in a zip: `survey.zip`, or one of its files or folders as `survey.zip/train.csv`."""

import re
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath, PureWindowsPath
from tempfile import TemporaryDirectory

from classlab.contract.reader import Source, check_size
from classlab.data.phrases import quoted
from classlab.errors import UserError, unknown

_NO_DATA = re.compile(r"(^|/)([.~]|__|(readme|licen[cs]e)\b)", re.IGNORECASE)
_MOST_TABLES = 4
"""More files than this, side by side, are taken for a series each."""

Members = dict[PurePosixPath, zipfile.ZipInfo]


def archive_of(path: Path) -> Path | None:
    """The zip that `path` is, or leads into."""
    return next((p for p in (path, *path.parents) if p.suffix.lower() == ".zip" and p.is_file()), None)


@contextmanager
def unpacked(path: Path, suffixes: Collection[str]) -> Iterator[Path]:
    """The file or folder that `path` means, unpacked for a while. Data files have one of the `suffixes`."""
    if (outer := archive_of(path)) is None:
        yield path
        return
    with zipfile.ZipFile(outer) as archive, TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        members = _members(archive, outer.name)
        meant = _meant(members, outer, PurePosixPath(path.relative_to(outer).as_posix()), suffixes)
        needed = [info for name, info in members.items() if _belongs(name, meant, meant in members, suffixes)]
        # zipfile unpacks no more of a file than the size that is listed for it.
        check_size(outer.name, cases=len(needed), bytes=sum(info.file_size for info in needed))
        try:
            archive.extractall(root := Path(folder, outer.name), needed)
        except RuntimeError as error:
            raise ValueError("it needs a password, or is packed by a rare method") from error
        yield root / meant


def _members(archive: zipfile.ZipFile, name: str) -> Members:
    members = {}
    for info in archive.infolist():
        if (written := PureWindowsPath(info.filename)).anchor or ".." in written.parts:
            raise UserError(
                f"{name} holds {info.filename!r}, which leads out of the zip. Pack the data again."
            )
        info.filename = info.filename.replace("\\", "/")  # As some Windows programs write them.
        if not (info.is_dir() or _NO_DATA.search(written.as_posix())):
            members[PurePosixPath(written.as_posix())] = info
    return members


def _meant(members: Members, outer: Path, inner: PurePosixPath, suffixes: Collection[str]) -> PurePosixPath:
    """The file that is named, or the only one of data; else the folder that holds them all."""
    if inner in members:
        return inner
    within = [name for name in members if name.is_relative_to(inner)]
    if not within and inner.name:
        raise unknown("file", str(inner), map(str, members), outer.name)
    if not (files := [name for name in within if Source(Path(name)).suffix in suffixes] or within):
        raise UserError(f"{outer.name} holds no data files.")
    if len(files) == 1:
        return files[0]
    root = next(folder for folder in files[0].parents if all(name.is_relative_to(folder) for name in files))
    if len(files) <= _MOST_TABLES and len({re.sub(r"\d+", "", name.name) for name in files}) == len(files):
        raise UserError(
            f"{outer.name} holds several data files: {quoted(map(str, files))}. "
            f"Name one, as in {outer.name}/{files[0]}."
        )
    return root


def _belongs(name: PurePosixPath, meant: PurePosixPath, is_file: bool, suffixes: Collection[str]) -> bool:
    """A file comes with those beside it that are no data themselves, such as a catalogue of its labels."""
    if not is_file:
        return name.is_relative_to(meant)
    is_companion = name.stem in (meant.stem, "formats") and Source(Path(name)).suffix not in suffixes
    return name == meant or (name.parent == meant.parent and is_companion)
