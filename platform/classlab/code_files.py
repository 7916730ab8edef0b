"""Which files a package's results follow from: its code, and any data that it carries."""

from pathlib import Path

from classlab import registry

CODE_SUFFIXES = (".py", ".so", ".pyd")
_INERT_SUFFIXES = (".pyc", ".nbi", ".nbc", ".md", ".typed", ".swp", "~")


def code_files(module: str) -> list[Path]:
    """The file of a module, or the files of a package; none if it is not installed.

    Its config folders are left out: what they say reaches a fit as parameters.
    """
    root = registry.location(module)
    if root is None or not root.is_dir():
        return [root] if root else []
    configs = {registry.location(entry.target) for entry in registry.entries("config")}
    return sorted(
        path
        for path in root.rglob("*")
        if not any(part.startswith((".", "__pycache__")) for part in path.relative_to(root).parts)
        and not path.name.endswith(_INERT_SUFFIXES)
        and not (path.suffix == ".yaml" and configs.intersection(path.parents))
        and path.is_file()
    )
