"""`classlab ui`."""

import socket
import subprocess
import sys
import time
import webbrowser
from argparse import Namespace
from contextlib import suppress

from classlab.errors import UserError
from classlab.lifetime import kill_family
from classlab.publish.text import printable
from classlab.publish.tracking.address import STORE_NAME, artifacts_root, environment, sqlite_uri
from classlab.publish.tracking.tracker import Tracker
from classlab.store import database

_HOST = "127.0.0.1"
_MOST_LINKS = 20


def main(options: Namespace) -> int:
    """Serve the folder's own store until Ctrl-C."""
    database.connect(options.out).close()
    try:
        socket.create_server((_HOST, options.port)).close()
    except (OSError, OverflowError) as error:
        raise UserError(f"Cannot use port {options.port} ({error}). Choose another with --port.") from error
    command = [sys.executable, "-P", "-m", "classlab.publish.tracking.server", *_arguments(options)]
    env = {"PYTHONWARNINGS": "ignore"} | environment()  # They are for MLflow's developers.
    server = subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=sys.stderr)
    try:
        with Tracker(options.out, local=True) as tracker:
            tracker.send("add_runs")
            tracker.send("add_reports")
            if "obstacle" in (reply := tracker.wait()):
                return 2
        assert server.stdin
        with suppress(BrokenPipeError), server.stdin:
            server.stdin.write(b"\n")
        with suppress(KeyboardInterrupt):
            while server.poll() is None and not _answers(options.port):
                time.sleep(0.1)
            if server.poll() is None:
                _announce(f"http://{_HOST}:{options.port}", reply.get("pages", {}))
            return min(abs(server.wait()), 1)
        return 130
    finally:
        kill_family(server.pid)
        server.wait()


def _arguments(options: Namespace) -> list[str]:
    return [
        f"--backend-store-uri={sqlite_uri(options.out / STORE_NAME)}",
        f"--default-artifact-root={artifacts_root(options.out)}",
        "--no-serve-artifacts",
        f"--host={_HOST}",
        f"--port={options.port}",
        "--workers=1",
        "--uvicorn-opts=--log-level warning",
    ]


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((_HOST, port)) == 0


def _announce(address: str, pages: dict[str, str]) -> None:
    """The server's bare address opens on MLflow's page for traces, as if nothing were logged."""
    latest = address + next(iter(pages.values()), "")
    print(f"MLflow is at {latest} (Ctrl-C stops it).", flush=True)
    if len(pages) > 1:
        for study, page in list(pages.items())[:_MOST_LINKS]:
            print(printable(f"  {study}: {address}{page}"), flush=True)
    if sys.stdout.isatty():
        webbrowser.open(latest)
