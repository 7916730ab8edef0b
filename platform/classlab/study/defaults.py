"""Hydra's defaults lists: which files a config pulls in, in which order, and where each one lands."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from hydra._internal.config_repository import ConfigRepository
from hydra._internal.core_plugins.file_config_source import FileConfigSource
from hydra._internal.defaults_list import create_defaults_list
from hydra.errors import HydraException, MissingConfigException
from hydra.plugins.config_source import ConfigResult
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from classlab.errors import UserError
from classlab.study.library import Library
from classlab.study.yaml_file import read_yaml

_ROOT = "the defaults list"


class _Folder(FileConfigSource):
    """Shows Hydra a file's header and defaults alone.

    Hydra's own loader has no limits and YAML 1.1's scalars, and its merge would blend one component's
    parameters into another's. So it orders the files, and `compose` merges them.
    """

    def __init__(self, folder: Path, root: Sequence[Any]) -> None:
        super().__init__("classlab", str(folder))
        self.root = root
        self.loaded: dict[str, tuple[Path, dict[str, Any]]] = {}

    def is_config(self, config_path: str) -> bool:
        return config_path == _ROOT or super().is_config(config_path)

    def load_config(self, config_path: str) -> ConfigResult:
        defaults, text = self.root, ""
        if config_path != _ROOT:
            path = Path(self.path, self._normalize_file_name(config_path))
            content = read_yaml(path)
            defaults, text = content.pop("defaults", []), path.read_text("utf-8-sig", errors="replace")
            self.loaded[config_path] = path, content
        config = OmegaConf.create({"defaults": defaults})
        return ConfigResult(self.provider, self.path, config, self._get_header_dict(text))


class _Repository(ConfigRepository):
    def __init__(self, folders: Sequence[_Folder]) -> None:
        self.sources = list(folders)


def included(defaults: Sequence[Any], library: Library) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Each file that `defaults` leads to, in order, with its content nested under its package."""
    folders = [_Folder(folder, [*defaults, "_self_"]) for folder in library.folders]
    try:
        order = create_defaults_list(_Repository(folders), _ROOT, [], prepend_hydra=False, skip_missing=False)
    except MissingConfigException as error:
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        if library.has_group(group):
            library.find(group, name)
        raise UserError(f"A defaults list names {error.missing_cfg_file!r}, which does not exist.") from error
    except UserError:
        raise
    except RecursionError as error:
        raise UserError("The defaults lists include each other in a circle. Remove one entry.") from error
    except (HydraException, OmegaConfBaseException, ValueError) as error:
        raise UserError(f"Cannot follow the defaults list. {' '.join(str(error).split())}") from error
    loaded = {name: file for folder in folders for name, file in folder.loaded.items()}
    for default in order.defaults:
        if default.config_path in loaded:
            path, content = loaded[default.config_path]
            for key in reversed(default.package.split(".") if default.package else []):
                content = {key: content}
            yield path, content
