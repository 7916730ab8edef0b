"""Shipped defaults, experiment, study file and overrides -> one config, each on top of the last."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from classlab.archives import sets_in
from classlab.errors import UserError
from classlab.paths import user_path
from classlab.study.library import GROUPS, Library, shipped_folder
from classlab.study.merge import Config, assigned, keys_of, merged, removed
from classlab.study.overrides import Override
from classlab.study.yaml_file import read_yaml

DEFAULT_DATASET = "wine"


@dataclass(frozen=True)
class Request:
    """What the user asked to run, from the command line or from Python."""

    study: Path | Mapping[str, Any] | None = None
    overrides: Sequence[str] = ()
    data: Mapping[str, Any] = field(default_factory=dict)
    """`--data` and its options, as an entry of the `dataset` group."""
    config_dirs: Sequence[Path] = ()
    multirun: bool = False
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Overrides whose values need no parsing."""

    @classmethod
    def of(
        cls, arguments: Iterable[Any], data: Mapping[str, Any], config_dirs: Sequence[Path], multirun: bool
    ) -> Self:
        """Sort arguments into overrides, -m, and one study: a YAML file or a mapping."""
        overrides, found = [], list[Path | Mapping[str, Any]]()
        for argument in arguments:
            if isinstance(argument, Mapping):
                found.append(argument)
            elif argument in ("-m", "--multirun"):
                multirun = True
            elif not isinstance(argument, str) or is_study_file(argument):
                found.append(user_path(argument))
            else:
                overrides.append(argument)
        if len(found) > 1:
            raise UserError("Give one study at a time. To build on another file, list it under `defaults:`.")
        return cls(found[0] if found else None, overrides, data, config_dirs, multirun)


def is_study_file(argument: str) -> bool:
    """Whether an argument names a YAML file, rather than being an override that ends like one."""
    return argument.lower().endswith((".yaml", ".yml")) and ("=" not in argument or Path(argument).is_file())


def compose(request: Request, overrides: Sequence[Override], library: Library) -> Config:
    """The config of one study. None of `overrides` is a sweep."""
    own, where, folder = _own_content(request.study)
    includes, own_selections = _own_defaults(own, where)
    selections = [o for o in overrides if library.has_group(o.key) and _is_choice(o)]
    chosen = {o.key: o.value for o in (*own_selections, *selections) if o.key not in GROUPS[:3]}

    config = read_yaml(shipped_folder() / "config.yaml")
    config = _with_includes(config, includes, chosen, replace(library, folders=(*library.folders, folder)))
    config = _selected(config, own_selections, library)
    config = _selected(merged(config, own, where, folder), selections, library)
    archives: dict[str, str] = {}
    config = _with_archives(_with_data(config, request.data, selections), archives)

    changes = [override for override in overrides if override not in selections]
    if not config.get("dataset") and not any(map(_defines_dataset, changes)):
        if request.study is not None:
            raise UserError(f"{where} names no data set. Add `dataset: {{NAME: {{path: FILE}}}}`, or --data.")
        config = _selected(config, [Override("dataset", (DEFAULT_DATASET,))], library)
    for change in changes:
        config["sweep"] = {key: v for key, v in config.get("sweep", {}).items() if key != change.key}
        is_removal = change.prefix == "~"
        config = removed(config, change.key) if is_removal else assigned(config, change.key, change.value)
    config = _with_archives(config, archives)
    if config.get("name") is None:
        names = dict.fromkeys(archives.get(name, name) for name in config.get("dataset", ()))
        config["name"] = _default_name(request, chosen.get("experiment"), list(names))
    return config


def _is_choice(override: Override) -> bool:
    names = override.value if isinstance(override.value, list) else [override.value]
    is_emptied = override.key not in GROUPS and override.value in ([], None)
    return not is_emptied and not any(isinstance(name, Mapping) for name in names)


def _defines_dataset(override: Override) -> bool:
    return override.key.split(".")[0] == "dataset" and override.key.split(".")[1:2] != [DEFAULT_DATASET]


def _own_content(study: Path | Mapping[str, Any] | None) -> tuple[Config, str, Path]:
    if isinstance(study, Path):
        return read_yaml(study), str(study), study.absolute().parent
    return dict(study or {}), "the study", Path.cwd()


def _own_defaults(own: Config, where: str) -> tuple[list[Any], list[Override]]:
    """Take out of a study what it pulls in: entries for Hydra to follow, and selections from our groups."""
    entries = own.pop("defaults", None) or []
    if not isinstance(entries, list):
        raise UserError(f"defaults in {where} must be a list, such as `defaults: [{{method: [crc, scrc]}}]`.")
    # `method: [crc, svm]` is short for the same line in the defaults list.
    entries = entries + [{g: own.pop(g)} for g in GROUPS if isinstance(own.get(g), str | list | tuple)]
    includes, selections = [], []
    for entry in entries:
        pair = next(iter(entry.items())) if isinstance(entry, Mapping) and len(entry) == 1 else None
        key, value = pair or str(entry).rpartition("/")[::2]
        group = key.removeprefix("override ").strip().lstrip("/")
        if group in GROUPS:
            selections.append(Override(group, (value,), "" if key.startswith("override ") else "+"))
        elif entry not in ("_self_", "config"):
            includes.append(entry)
    return includes, selections


def _with_includes(
    config: Config, includes: list[Any], chosen: Mapping[str, Any], library: Library
) -> Config:
    choices = [{group: name} for group, name in chosen.items() if name is not None]
    if not includes and not choices:
        return config
    if (experiment := chosen.get("experiment")) is not None:
        library.find("experiment", str(experiment))
    from classlab.study.defaults import included  # Imports Hydra, which most lines can do without.

    # The empty slots are what an experiment's `override /method` fills.
    for path, content in included([*({group: None} for group in GROUPS[:3]), *choices, *includes], library):
        config = merged(config, content, str(path), path.parent)
    return config


def _selected(config: Config, selections: Sequence[Override], library: Library) -> Config:
    for selection in selections:
        group, value = selection.key, selection.value
        names = [str(name) for name in (value if isinstance(value, list | tuple) else [value])]
        if group not in GROUPS[:3]:
            continue
        if value is None:
            config = {**config, group: {}}
        elif selection.prefix == "~":
            for name in names:
                config = removed(config, f"{group}.{name}")
        elif group == "protocol":
            if len(names) != 1:
                raise UserError(f"A study has one protocol. To run each: -m protocol={','.join(names)}")
            config = {**config, group: entries(group, names[0], library)}
        else:
            config = _with_entries(config, group, names, library, keep_others=bool(selection.prefix))
    return config


def _with_entries(
    config: Config, group: str, names: list[str], library: Library, keep_others: bool
) -> Config:
    """Select data sets or methods. One that the config already has keeps its settings."""
    if not names:
        raise UserError(f"{group}=[] selects nothing. Name at least one; see classlab list {group}s.")
    present = config.get(group, {})
    selected = dict(present) if keep_others else {}
    for name in names:
        selected |= {name: present[name]} if name in present else entries(group, name, library, present)
    dropped = [[group, name] for name in present if name not in selected]
    sweep = {key: v for key, v in config.get("sweep", {}).items() if keys_of(key, config)[:2] not in dropped}
    return {**config, group: selected, "sweep": sweep, "_known": [*config.get("_known", ()), *present]}


def entries(group: str, name: str, library: Library, also_known: Mapping[str, Any] | None = None) -> Config:
    """What the file `GROUP/NAME.yaml` puts under its group."""
    path = library.find(group, name, also_known or ())
    content = read_yaml(path)
    if "defaults" in content or group in content:
        found: Config = _with_includes({}, [f"{group}/{name}"], {}, library).get(group, {})
    else:
        found = merged({}, {group: content}, str(path), path.parent)[group]
    return found


def _with_data(config: Config, data: Mapping[str, Any], selections: Sequence[Override]) -> Config:
    """`--data` replaces the data sets, but for those selected beside it. Its options alone amend them."""
    if not data:
        return config
    present = config.get("dataset", {})
    if data.keys() & {"path", "data", "X", "loaded"}:
        kept = present if any(selection.key == "dataset" for selection in selections) else {}
        config = {**config, "dataset": kept, "_known": [*config.get("_known", ()), *present]}
        names = [Path(data.get("path", "data")).absolute().stem]
    elif not (names := list(present)):
        raise UserError(f"The option for {next(iter(data))!r} says how to read a file. Add --data FILE.")
    return merged(config, {"dataset": dict.fromkeys(names, data)}, "--data", Path.cwd())


def _with_archives(config: Config, archives: dict[str, str]) -> Config:
    """With each archive's data sets in its place, under its options. `archives` gains whose each one is."""
    datasets: Config = {}
    for name, entry in config.get("dataset", {}).items():
        is_plain = isinstance(entry, Mapping) and not entry.keys() & {"test_path", "pattern"}
        folder = Path(entry["path"]) if is_plain and isinstance(entry.get("path"), str) else None
        sets = sets_in(folder) if folder else {}
        if folder and list(sets) == [folder.name]:
            sets = {name: sets[folder.name]}
        archives |= dict.fromkeys(sets, name)
        for key, own in {key: {**entry, **parts} for key, parts in sets.items()}.items() or [(name, entry)]:
            if datasets.setdefault(key, own) is not own:
                raise UserError(f"Two data sets are called {key}, and one is an archive's. Rename one.")
    return {**config, "dataset": datasets} if datasets else config


def _default_name(request: Request, experiment: str | None, datasets: Sequence[str]) -> str:
    if isinstance(request.study, Path):
        return request.study.stem
    if experiment and "path" not in request.data:
        return experiment
    first, *others = datasets or ["study"]
    joined = "_".join([first, *others])
    return joined if len(joined.encode()) <= 200 or not others else f"{first}_and_{len(others)}_more"
