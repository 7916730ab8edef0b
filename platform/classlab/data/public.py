"""Public data sets: in the package, under $CLASSLAB_DATA, in the user's cache, or else downloaded there."""

import hashlib
import os
import shutil
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import quote, urlsplit

from classlab.contract.reader import check_size
from classlab.errors import UserError
from classlab.paths import user_path

BUNDLED = Path(__file__).parent / "bundled"
_TIMEOUT_SECONDS = 20


def locate(files: Sequence[str], url: str | None, sha256: Sequence[str] = ()) -> list[Path]:
    """The paths of files or folders that are published together, given their places in a data folder.

    `url` is a file, a zip archive, or a folder that ends in `/`. Given `sha256`, each file that is
    downloaded must have one of those hashes.
    """
    for file in files:
        if Path(file).anchor or ".." in Path(file).parts:
            raise UserError(f"{file!r} is not a place inside a data folder. Name your own file with `path`.")
    data_folder = os.environ.get("CLASSLAB_DATA")
    for folder in [BUNDLED, *([user_path(data_folder).absolute()] if data_folder else [])]:
        if all((folder / file).exists() for file in files):
            return [folder / file for file in files]
    paths = [cache_folder() / file for file in files]
    if missing := [path for path in paths if not path.exists()]:
        try:
            _download(url, missing, sha256)
        except (OSError, ValueError, zipfile.BadZipFile) as error:
            reason = str(error) if isinstance(error, UserError) else _brief(error)
            raise UserError(
                f"Cannot find {' and '.join(files)}, nor download {url or 'it'}: {reason} Put a copy at "
                f"{' and '.join(map(str, missing))}, or under the folder that CLASSLAB_DATA names."
            ) from error
    return paths


def cache_folder() -> Path:
    """Where downloads are kept."""
    from platformdirs import user_cache_path

    return user_cache_path("classlab") / "data"


def _brief(error: Exception) -> str:
    if (response := getattr(error, "response", None)) is not None:
        return f"the server answered {response.status_code}."
    return f"{getattr(error, 'strerror', None) or type(error).__name__}."


def _download(url: str | None, paths: Sequence[Path], sha256: Sequence[str]) -> None:
    """Each path appears whole or not at all, so neither a kill nor a second process leaves half a file."""
    if url is None:
        raise UserError("no address serves this form of it.")
    paths[0].parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=paths[0].parent) as scratch:
        download = Path(scratch, "download")
        for path in paths:
            if not download.exists():  # An archive stays, and serves every path.
                _fetch(url + quote(path.name) if url.endswith("/") else url, download)
            ready = download
            if urlsplit(url).path.endswith(".zip"):
                ready = _unpack(download, Path(scratch, "unpacked", path.name))
            elif download.read_bytes()[:64].lstrip().lower().startswith((b"<!doctype html", b"<html")):
                raise UserError("the server sent a web page.")
            if sha256:
                _check_hashes(ready, sha256)
            try:
                ready.replace(path)
            except OSError:
                if not path.exists():  # Else another process was quicker.
                    raise


def _check_hashes(path: Path, known: Sequence[str]) -> None:
    """Mirrors of a text file differ in their line endings, so its hash may be that with LF alone."""
    for file in path.iterdir() if path.is_dir() else [path]:
        content = file.read_bytes()
        found = [hashlib.sha256(form).hexdigest() for form in (content, content.replace(b"\r\n", b"\n"))]
        if not any(expected.lower() in found for expected in known):
            raise UserError(f"the server sent other data than was published (its SHA-256 is {found[0]}).")


def _fetch(url: str, path: Path) -> None:
    import pooch

    from classlab.data.download_bar import DownloadBar

    bar = DownloadBar(url)
    try:
        pooch.HTTPDownloader(progressbar=bar, timeout=_TIMEOUT_SECONDS, chunk_size=2**13)(
            url, str(path), None
        )
    finally:
        bar.close()


def _unpack(download: Path, path: Path) -> Path:
    """The member that has `path`'s name. A name with no suffix is a folder, which gets every file."""
    with zipfile.ZipFile(download) as archive:
        members = {
            PurePosixPath(info.filename).name: info for info in archive.infolist() if not info.is_dir()
        }
        if path.suffix and path.name not in members:
            raise UserError(f"the archive holds no {path.name}.")
        wanted = {path: members[path.name]} if path.suffix else {path / n: m for n, m in members.items()}
        check_size("The archive", bytes=sum(member.file_size for member in wanted.values()))
        for place, member in wanted.items():
            place.parent.mkdir(parents=True, exist_ok=True)
            with archive.open(member) as packed, place.open("wb") as file:
                shutil.copyfileobj(packed, file)
    return path
