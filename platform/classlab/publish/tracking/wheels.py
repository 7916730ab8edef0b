"""What a logged model needs installed. Code that no index can be trusted to have goes with it, as wheels."""

import csv
import hashlib
import io
import json
import re
import zipfile
from base64 import urlsafe_b64encode
from collections.abc import Collection, Iterator
from functools import cache
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.requirements import Requirement
from packaging.version import Version

from classlab import registry
from classlab.digest import digest
from classlab.study.library import shipped_folder

_OF_THE_INSTALLER = ("RECORD", "INSTALLER", "REQUESTED", "direct_url.json", "uv_cache.json", "uv_build.json")


def requirements(modules: Collection[str], folder: Path) -> tuple[list[str], list[Path]]:
    """For classlab and these top-level modules: pinned requirements, and wheels written under `folder`."""
    pins, wheels, seen = [], [], set()
    waiting = [metadata.distribution("classlab"), *(d for module in modules for d in _providers(module))]
    while waiting:
        if (name := (distribution := waiting.pop()).name) in seen:
            continue
        seen.add(name)
        if _is_from_an_index(distribution):
            pins.append(f"{name}=={Version(distribution.version).public}")
        else:
            wheels.append(_write_wheel(distribution, _files(distribution, modules), folder))
            needed = (r for r in map(Requirement, distribution.requires or ()) if _applies(r))
            waiting += [found for r in needed for found in metadata.distributions(name=r.name)][::-1]
    return sorted(pins, key=str.lower), sorted(wheels)


def _applies(requirement: Requirement) -> bool:
    return requirement.marker is None or requirement.marker.evaluate({"extra": ""})


def _providers(module: str) -> list[metadata.Distribution]:
    """An editable install does not list its modules, so a plugin is known by its entry points."""
    location = registry.location(module)
    is_library = location is not None and _is_installed(location)
    names = {entry.provider for entry in registry.entries(*registry.KINDS) if entry.package == module}
    return [metadata.distribution(name) for name in (_libraries().get(module, ()) if is_library else names)]


_libraries = cache(metadata.packages_distributions)


def _is_installed(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def _is_from_an_index(distribution: metadata.Distribution) -> bool:
    """Any other origin is noted in `direct_url.json` (PEP 610), where conda leaves its builder's."""
    if distribution.name.lower().startswith("classlab"):
        return False
    return _origin(distribution) is None or "conda" in (distribution.read_text("INSTALLER") or "")


def _origin(distribution: metadata.Distribution) -> dict[str, dict[str, bool]] | None:
    text = distribution.read_text("direct_url.json")
    return json.loads(text) if text else None


def _files(distribution: metadata.Distribution, modules: Collection[str]) -> dict[str, Path]:
    """By their place in the wheel."""
    files = {
        path.as_posix(): Path(path.locate())
        for path in distribution.files or ()
        if path.parts[0] != ".."
        and not (path.parent.suffix == ".dist-info" and path.name in _OF_THE_INSTALLER)
    }
    origin = _origin(distribution) or {}
    if origin.get("dir_info", {}).get("editable"):
        files = {name: path for name, path in files.items() if ".dist-info/" in name}
        project = Path(url2pathname(urlsplit(str(origin["url"])).path)).resolve()
        for module in {*modules, *(point.module.partition(".")[0] for point in distribution.entry_points)}:
            root = registry.location(module)
            if root and root.resolve().is_relative_to(project) and not _is_installed(root):
                files |= _tree(root, root.name)
        if distribution.name == "classlab":
            files |= _tree(shipped_folder(), "classlab/conf")
    return {name: path for name, path in sorted(files.items()) if "__pycache__" not in name}


def _tree(root: Path, place: str) -> Iterator[tuple[str, Path]]:
    """Hidden files are left out: `.env` may hold secrets."""
    for path in [root, *root.rglob("*")]:
        if path.is_file() and "/." not in (name := Path(place, path.relative_to(root)).as_posix()):
            yield name, path


def _write_wheel(distribution: metadata.Distribution, files: dict[str, Path], folder: Path) -> Path:
    """In a folder named after its content: MLflow reuses an environment whose requirements read alike."""
    tag = re.search(r"^Tag: (\S+)", distribution.read_text("WHEEL") or "", re.MULTILINE)
    if tag is None:
        raise ValueError(
            f"{distribution.name} was not installed from a wheel. Install it with a current pip."
        )
    info = next(name for name in files if name.endswith(".dist-info/WHEEL")).removesuffix("/WHEEL")
    contents = {name: path.read_bytes() for name, path in files.items()}
    record = io.StringIO()
    rows = [(name, f"sha256={_sha256(content)}", len(content)) for name, content in contents.items()]
    csv.writer(record).writerows([*rows, (f"{info}/RECORD", "", "")])
    path = (
        folder / f"wheel-{digest(record.getvalue())[:12]}" / f"{info.removesuffix('.dist-info')}-{tag[1]}.whl"
    )
    path.parent.mkdir()
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as wheel:
        for name, content in {**contents, f"{info}/RECORD": record.getvalue().encode()}.items():
            wheel.writestr(name, content)
    return path


def _sha256(content: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
