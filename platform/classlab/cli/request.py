"""The options of `run` and `plan` -> studies."""

from argparse import Namespace
from typing import Any

from classlab.publish.text import printable
from classlab.study.compose import Request
from classlab.study.study import Study, studies
from classlab.study.yaml_file import dump_yaml

READING = (
    "encoding",
    "header",
    "sheet",
    "missing",
    "labels",
    "case",
    "time",
    "id",
    "pattern",
    "stride",
    "rate",
    "time_unit",
    "max_gap",
)
_DATA = (
    "path",
    "test_path",
    "target",
    "group",
    "order",
    "independent",
    "drop",
    "keep",
    *READING,
    "window",
    "channel",
)


def given(options: Namespace, names: tuple[str, ...]) -> dict[str, Any]:
    """Those of these options that the user gave."""
    return {name: value for name in names if (value := getattr(options, name)) is not None}


def studies_of(options: Namespace) -> list[Study]:
    """What the line asks for. With --cfg, their configs are printed and none is left to run."""
    wanted = studies(
        Request.of(options.arguments, given(options, _DATA), options.config_dir, options.multirun)
    )
    if options.cfg:
        text = "---\n".join(dump_yaml(study.config) for study in wanted)
        print(*map(printable, text.splitlines()), sep="\n")
    return [] if options.cfg else wanted
