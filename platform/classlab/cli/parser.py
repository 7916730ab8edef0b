"""The commands and their options."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from classlab.errors import UserError, unknown
from classlab.paths import user_path

LISTS = (
    "experiments",
    "datasets",
    "methods",
    "protocols",
    "transformers",
    "distances",
    "classifiers",
    "readers",
    "views",
)


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one line, like every other."""

    def error(self, message: str) -> NoReturn:
        """Raise, in place of printing the usage and exiting."""
        raise UserError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")

    def flags(self) -> list[str]:
        """Every spelling of every option."""
        return list(self._option_string_actions)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"needs a whole number of at least 1, not {text!r}")
    return int(text)


def _reading_options(group: Any) -> None:
    group.add_argument("--encoding", metavar="NAME", help="of a text file that is not UTF-8, such as cp1252")
    group.add_argument(
        "--no-header", dest="header", action="store_false", default=None, help="columns are then 1, 2, ..."
    )
    group.add_argument("--sheet", metavar="NAME", help="of a workbook")
    group.add_argument("--missing", action="append", metavar="WORD", help="also means no value; repeatable")
    group.add_argument("--labels", metavar="FILE", help="labels and other columns, joined on the id")
    group.add_argument("--id", metavar="COL", help="names the cases in the results")
    group.add_argument("--case", metavar="COL", help="in a long table of sequences: what names the case")
    group.add_argument("--time", metavar="COL", help="and what orders its rows")
    group.add_argument("--time-unit", metavar="UNIT", help="of bare numbers there: s (default), ms, us, ns")
    group.add_argument(
        "--rate", type=float, metavar="HZ", help="resample to this; with no --time, the file's"
    )
    group.add_argument("--stride", metavar="SPAN", help="between windows: steps, or a duration such as 500ms")
    group.add_argument("--max-gap", metavar="SPAN", help="a longer pause cuts a recording (default: 5 steps)")
    group.add_argument("--pattern", metavar="TEMPLATE", help="columns from paths: '{label}/{group}_*.csv'")


def _resource_options(group: Any) -> None:
    group.add_argument(
        "--jobs", type=_positive, metavar="N", help="worker processes (default: by the study's size)"
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="run the fits on this Dask cluster")


def _out_option(group: Any) -> None:
    group.add_argument(
        "--out", type=user_path, default=Path("results"), metavar="DIR", help="default: results"
    )


def _config_option(group: Any) -> None:
    group.add_argument(
        "--config-dir", type=user_path, action="append", default=[], metavar="DIR", help="more config groups"
    )


def _study_options(parser: Parser) -> None:
    parser.add_argument(
        "arguments", nargs="*", metavar="STUDY.yaml | KEY=VALUE", help="a study file, and overrides"
    )
    data = parser.add_argument_group("your own data")
    data.add_argument(
        "--data", dest="path", metavar="FILE", help="a table, sequences, or an archive's folder"
    )
    data.add_argument("--test", dest="test_path", metavar="FILE", help="a fixed test part")
    data.add_argument("--target", metavar="COL", help="the label")
    data.add_argument("--group", metavar="COL", help="cases that must stay on one side of a split")
    data.add_argument("--order", metavar="COL", help="the cases are in time order by this column")
    data.add_argument(
        "--independent",
        action="store_true",
        default=None,
        help="the audit groups and orders nothing by itself",
    )
    data.add_argument("--drop", action="append", metavar="COL", help="leave a column out; repeatable")
    data.add_argument(
        "--keep", action="append", metavar="COL", help="use one that the audit would drop or group by"
    )
    _reading_options(data)
    data.add_argument("--channel", metavar="COL", help="in a long table: what names each row's channel")
    data.add_argument(
        "--window", metavar="SPAN", help="cut recordings into cases: 100 steps, 2s; 1s,2s sweeps"
    )
    running = parser.add_argument_group("running")
    _out_option(running)
    _resource_options(running)
    running.add_argument(
        "-m", "--multirun", action="store_true", help="sweep: a=1,2,3, range(...), choice(...)"
    )
    _config_option(running)
    running.add_argument("--cfg", action="store_true", help="print the composed config and stop")


def _stored_options(parser: Parser) -> None:
    parser.add_argument("folder", type=user_path, metavar="OUT/NAME", help="a study's folder")
    parser.add_argument("--version", type=_positive, metavar="N", help="an earlier study of that name")


def _reproduce_options(parser: Parser) -> None:
    _stored_options(parser)
    _resource_options(parser)


def _explain_options(parser: Parser) -> None:
    _stored_options(parser)
    parser.add_argument("--method", metavar="M", help="default: the verdict's choice")
    parser.add_argument("--dataset", metavar="D", help="default: each of them")
    parser.add_argument("--jobs", type=_positive, metavar="N", help="processes (default: one a core)")


def _fit_options(parser: Parser) -> None:
    _stored_options(parser)
    parser.add_argument("--to", type=user_path, required=True, metavar="MODEL", help="the file to write")
    parser.add_argument("--method", metavar="M", help="default: the verdict's choice")
    parser.add_argument("--dataset", metavar="D", help="needed if the study has several")
    parser.add_argument("--with-test", action="store_true", help="train on the data's own test part too")


def _predict_options(parser: Parser) -> None:
    parser.add_argument("model", type=user_path, metavar="MODEL", help="from classlab fit")
    parser.add_argument("file", type=user_path, metavar="FILE", help="the new cases")
    parser.add_argument("--to", type=user_path, metavar="CSV", help="default: standard output")
    parser.add_argument("--segments", action="store_true", help="of recordings: a row a stretch of one label")
    _reading_options(parser)


def _evaluate_options(parser: Parser) -> None:
    parser.add_argument("model", type=user_path, metavar="MODEL", help="from classlab fit")
    parser.add_argument("file", type=user_path, metavar="FILE", help="new cases, with their true labels")
    parser.add_argument("--to", type=user_path, metavar="DIR", help="for summary.csv and report.html")
    parser.add_argument("--target", metavar="COL", help="the true label (default: as in training)")
    parser.add_argument("--group", metavar="COL", help="cases that are not independent (default: likewise)")
    _reading_options(parser)


def _ui_options(parser: Parser) -> None:
    _out_option(parser)
    parser.add_argument("--port", type=_positive, default=5000, metavar="N", help="default: 5000")


def _list_options(parser: Parser) -> None:
    parser.add_argument("kind", nargs="?", metavar="KIND", help=f"one of {', '.join(LISTS)}")
    _config_option(parser)


def _describe_options(parser: Parser) -> None:
    parser.add_argument("name", metavar="NAME")
    _config_option(parser)


def _new_options(parser: Parser) -> None:
    parser.add_argument("name", metavar="NAME", help="of the component, its package and its folder")
    parser.add_argument(
        "--kind", default="classifier", choices=("classifier", "transformer", "distance", "reader")
    )
    parser.add_argument("--takes", default="table", choices=("table", "series"), help="the kind of data")


def _check_options(parser: Parser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="default: every installed component")


def _completion_options(parser: Parser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"))


@dataclass(frozen=True)
class Command:
    """`module`, in this package, has `main(options) -> exit status`."""

    name: str
    module: str
    summary: str
    add_options: Callable[[Parser], None]
    examples: tuple[str, ...]


_RUN_EXAMPLES = (
    "--data plants.csv --target species",
    "+experiment=leaf_scrc",
    "dataset=[leaf,wine] method=[crc,scrc,svm] protocol=cv",
    "dataset=leaf method=scrc -m method.scrc.spherical.alpha=0.5,1,1.5",
    "study.yaml --jobs 4",
)
COMMANDS = {
    command.name: command
    for command in (
        Command(
            "run",
            "run",
            "Run or resume a study, and print its verdict (the default).",
            _study_options,
            _RUN_EXAMPLES,
        ),
        Command(
            "plan",
            "plan",
            "Check a study and estimate its time; store nothing.",
            _study_options,
            ("plan +experiment=polar_study",),
        ),
        Command(
            "report",
            "report",
            "Rebuild a study's tables, figures and page.",
            _stored_options,
            ("report results/leaf_scrc",),
        ),
        Command(
            "explain",
            "explain",
            "Find which features a method relies on, and add that to the report.",
            _explain_options,
            ("explain results/plants", "explain results/plants --method shrunk_lda"),
        ),
        Command("ui", "ui", "Open the MLflow UI on the results.", _ui_options, ("ui --port 5001",)),
        Command(
            "fit",
            "fit",
            "Fit the best method on all the data, and save it.",
            _fit_options,
            ("fit results/plants --to plants.model",),
        ),
        Command(
            "predict",
            "predict",
            "Label new data with a saved model.",
            _predict_options,
            ("predict plants.model new.csv --to labels.csv",),
        ),
        Command(
            "evaluate",
            "evaluate",
            "Score a saved model on labelled data that it has not seen.",
            _evaluate_options,
            ("evaluate plants.model second_site.csv --to second_site",),
        ),
        Command(
            "reproduce",
            "reproduce",
            "Run a stored study afresh, and say what differs.",
            _reproduce_options,
            ("reproduce results/leaf_scrc",),
        ),
        Command(
            "list",
            "listing",
            "List components, data sets, methods and experiments.",
            _list_options,
            ("list", "list methods"),
        ),
        Command(
            "describe", "describe", "Show everything that has a name.", _describe_options, ("describe crc",)
        ),
        Command(
            "new",
            "new",
            "Write a working plugin package.",
            _new_options,
            ("new my_distance --kind distance --takes series",),
        ),
        Command(
            "check", "check", "Run the conformance checks on a component.", _check_options, ("check crc",)
        ),
        Command(
            "completion",
            "completion",
            "Print a shell's completion script.",
            _completion_options,
            ("completion bash >> ~/.bashrc",),
        ),
    )
}


def parser_of(command: Command, is_implied: bool = False) -> Parser:
    """With `is_implied`, the help is that of `classlab` as a whole."""
    commands = "\n".join(f"  {other.name:<12}{other.summary}" for other in COMMANDS.values())
    overview = f"Which classifier is best on your data, and is the difference real?\n\ncommands:\n{commands}"
    parser = Parser(
        prog="classlab" if is_implied else f"classlab {command.name}",
        usage="classlab [COMMAND] [STUDY.yaml] [KEY=VALUE ...] [OPTIONS]" if is_implied else None,
        description=overview if is_implied else command.summary,
        epilog="examples:\n" + "\n".join(f"  classlab {example}" for example in command.examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    command.add_options(parser)
    if is_implied:
        parser.add_argument("--version", action="store_true", help="print classlab's version")
    return parser


def parse(arguments: Sequence[str]) -> tuple[Command, argparse.Namespace]:
    """The command and its options, which may stand anywhere among the overrides."""
    is_implied = not arguments or arguments[0] not in COMMANDS
    command = COMMANDS["run" if is_implied else arguments[0]]
    rest = arguments if is_implied else arguments[1:]
    parser = parser_of(command, is_implied)
    # Hydra spells it `--cfg job`.
    rest = [
        word for before, word in zip(("", *rest), rest, strict=False) if (before, word) != ("--cfg", "job")
    ]
    options, extra = parser.parse_known_intermixed_args(rest)
    if flags := [word for word in extra if word.startswith("-")]:
        raise unknown("option", flags[0].partition("=")[0], parser.flags())
    if extra:
        parser.error(f"{extra[0]!r} is one argument too many")
    for word in getattr(options, "arguments", ()):
        _check_word(word)
    return command, options


def _check_word(word: str) -> None:
    if "=" in word or word.startswith("~") or word.lower().endswith((".yaml", ".yml")):
        return
    if word in COMMANDS:
        raise UserError(f"The command must come first: classlab {word} ...")
    if Path(word).suffix or Path(word).exists():
        raise UserError(
            f"{word} is not a study file (.yaml). To run on a data file: --data {word} --target COL"
        )
    raise unknown("command", word, COMMANDS)
