"""The `classlab` command. A command's module is imported only when it is run."""

import atexit
import gc
import io
import logging
import os
import signal
import sqlite3
import sys
from collections.abc import Sequence
from importlib import import_module
from types import FrameType

from classlab.cli.parser import parse
from classlab.errors import UserError
from classlab.publish.text import printable

log = logging.getLogger("classlab")


class _Terminated(KeyboardInterrupt):
    """SIGTERM, which unwinds like Ctrl-C so that finished fits are stored."""


def _terminate(number: int, frame: FrameType | None) -> None:
    raise _Terminated


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit status."""
    _write_any_text()
    _report_on_standard_error()
    # Searching the libraries' objects for cycles would take a tenth of the start, and most of the exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, _terminate)
    try:
        command, options = parse(sys.argv[1:] if arguments is None else arguments)
        status: int = import_module(f"classlab.cli.{command.module}").main(options)
        sys.stdout.flush()
    except UserError as error:
        log.error("%s", error)
        return 2
    except KeyboardInterrupt as interrupt:
        log.info("Stopped. What was finished is stored, and the same line goes on from there.")
        return 128 + (signal.SIGTERM if isinstance(interrupt, _Terminated) else signal.SIGINT)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + 13
    except (OSError, sqlite3.DatabaseError) as error:
        log.error(
            "Cannot read or write: %s. What was stored is safe; mend that and run the same line.", error
        )
        return 1
    return status


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = "" if record.levelno <= logging.INFO else f"{record.levelname.lower()}: "
        # Messages quote users' files, whose control characters must not drive the terminal.
        return prefix + "\n".join(map(printable, record.getMessage().split("\n")))


def _write_any_text() -> None:
    """Redirected output is UTF-8, like our files. Windows would pick a code page that lacks most letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def _report_on_standard_error() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.INFO)
