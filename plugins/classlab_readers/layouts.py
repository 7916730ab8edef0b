"""What the paths in a folder say of its files: by a pattern, or by a layout that can mean only one thing."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from classlab.contract import Note, UserError

_PART = re.compile(r"(\{[^{}/]*\}|\*\*/?|\*)")
_WILDCARDS = {"*": "[^/]*", "**": ".*", "**/": "(?:.*/)?"}
_ENDING = re.compile(r"\.\w+(\.gz|\.bz2|\.xz)?$", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """The files to read. `labels`, `groups` and each of the `columns` have an entry for each."""

    files: Sequence[str]
    labels: Sequence[str] | None = None
    groups: Sequence[str] | None = None
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()


def by_pattern(files: Sequence[str], pattern: str) -> Layout | None:
    """Each `{name}` is a column; `*` is any part of a name, and `**` any folders. None if no file matches."""
    regex, names = _compiled(pattern)
    if not (found := {file: match for file in files if (match := regex.fullmatch(file))}):
        return None
    columns = {name: [match[f"c{j}"] for match in found.values()] for j, name in enumerate(names)}
    others = [file for file in files if file not in found]
    text = (
        f"Left out {len(others):,} of {len(files):,} files, which do not match {pattern!r}: {_some(others)}."
    )
    return Layout(list(found), columns=columns, notes=(Note(text),) if others else ())


def _compiled(pattern: str) -> tuple[re.Pattern[str], list[str]]:
    names, regex = list[str](), ""
    for part in _PART.split(pattern.replace("\\", "/").removeprefix("./")):
        if part in _WILDCARDS:
            regex += _WILDCARDS[part]
        elif not (name := part[1:-1].strip() if _PART.fullmatch(part) else "") and set(part) & set("{}"):
            raise UserError(f"In the pattern {pattern!r}, braces must hold a name, as in '{{label}}/*.csv'.")
        elif name in names:
            regex += f"(?P=c{names.index(name)})"
        elif name:
            regex += f"(?P<c{len(names)}>[^/]+?)"
            names.append(name)
        else:
            regex += re.escape(part)
    return re.compile(regex, re.IGNORECASE), names


def usual_labels(files: Sequence[str]) -> list[str]:
    """The folder that holds each file, if they differ; else the start of its name."""
    folders = [file.rpartition("/")[0].rpartition("/")[2] for file in files]
    return folders if len(set(folders)) > 1 else list(map(_stem, files))


def _stem(file: str) -> str:
    return re.sub(r"[-_ .]*(\(\d+\)|\d+)$", "", _ENDING.sub("", file.rpartition("/")[2]))


def check_plain(files: Sequence[str], folder: str) -> None:
    """Refuse paths in which the label could stand in either of two places."""
    parts, template = _parts(files)
    varying = [j for j, words in enumerate(parts) if len(set(words)) > 1]
    pairs = [(a, b) for a in varying for b in varying if a < b]
    # Two folder levels always say two things. A file's name may only repeat its folder's, or be its own.
    depth = template.count("/")
    if not (pair := next((p for p in pairs if p[1] < depth or _cross(parts[p[0]], parts[p[1]])), None)):
        return

    def choice(label: int, group: int | None) -> str:
        holes = ("{label}" if j == label else "{group}" if j == group else "*" for j in range(len(parts)))
        return f"--pattern '{template.format(*holes)}' for the classes {_some(sorted(set(parts[label])))}"

    raise UserError(
        f"The paths in {folder}, such as {files[0]}, could give the label in two places. Say which: "
        f"{choice(*pair)}; or {choice(*pair[::-1])}. "
        "{group} is what no split may part, such as a subject; write * for it if there is none."
    )


def _parts(files: Sequence[str]) -> tuple[list[Sequence[str]], str]:
    """The folders and the words of the name, each for all files, and a template with a hole for each."""
    depth = max(file.count("/") for file in files)
    deepest = [file for file in files if file.count("/") == depth]
    parts: list[Sequence[str]] = list(zip(*(file.split("/")[:-1] for file in deepest), strict=True))
    names = [_ENDING.sub("", file.rpartition("/")[2]) for file in deepest]
    marks = {"".join(re.findall(r"[-_ ]", name)) for name in names}
    between = marks.pop() if len(marks) == 1 else ""
    words = list(zip(*(re.split(r"[-_ ]", name) if between else [name] for name in names), strict=True))
    # The number at the end of a name only counts the files.
    last = [re.sub(r"[-_ .]*(\(\d+\)|\d+)$", "", word) for word in words[-1]]
    ending = _ENDING.search(deepest[0])
    template = (
        "{}/" * depth + "".join(f"{{}}{mark}" for mark in between) + "{}" + (ending[0] if ending else "")
    )
    return [*parts, *words[:-1], last], template


def _cross(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether the words of each come with several of the other's."""
    return len(set(zip(first, second, strict=True))) > max(len(set(first)), len(set(second)))


def subject_folders(files: Sequence[str], labels: Sequence[str]) -> list[str] | None:
    """Where a column gives these labels: each file's outermost folder that is not just its class."""
    for level in range(min(file.count("/") for file in files)):
        folders = [file.split("/")[level] for file in files]
        n_folders, n_pairs = len(set(folders)), len(set(zip(folders, labels, strict=True)))
        if n_folders > 1 and not n_pairs == n_folders == len(set(labels)):
            return folders
    return None


def _some(words: Sequence[str]) -> str:
    return ", ".join(words[:4]) + (f" and {len(words) - 4:,} more" if len(words) > 4 else "")
