"""Time classlab beside its peers, and print a Markdown table per suite.

python benchmarks/run.py [SUITE ...] [--only PATTERN] [--cpu-time] [--peers PYTHON | --alone]
"""

import argparse
import importlib
import os
import pickle
import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from typing import Any

from race import Race

HERE = Path(__file__).resolve().parent
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")


def peers_python(suite: str) -> Path:
    """The peers' interpreter, made on first use. A suite whose peer pins old libraries has its own."""
    folder, wanted = HERE / ".peers", HERE / "peers.txt"
    if (own := HERE / f"peers-{suite}.txt").exists():
        folder, wanted = folder / suite, own
    python, installed = folder / "bin" / "python", folder / "peers.txt"
    if not installed.exists() or installed.read_text() != wanted.read_text():
        venv.create(folder, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", wanted], check=True)
        installed.write_text(wanted.read_text())
    return python


def duration(seconds: float) -> str:
    if seconds >= 100:
        return f"{seconds:,.0f} s"
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def table_row(race: Race, ours: dict[str, Any], peers: dict[str, dict[str, Any]]) -> str:
    if not peers:
        return f"| {race.name} | {duration(ours['seconds'])} | | | | {ours['megabytes']:.0f} |"
    ratios = {name: peer["seconds"] / ours["seconds"] for name, peer in peers.items()}
    fastest = min(ratios, key=ratios.__getitem__)
    goals = [("", ratios[fastest], race.target)]
    goals += [(f" ({name}: {ratios[name]:.3g}x)", ratios[name], goal) for name, goal in race.targets.items()]
    verdict = "; ".join(f"{goal:g}x {'met' if got >= goal else '**missed**'}{of}" for of, got, goal in goals)
    if differing := [name for name, peer in peers.items() if not race.agree(ours["answer"], peer["answer"])]:
        verdict = f"**answers differ from {', '.join(differing)}**"
    peer = peers[fastest]
    return (
        f"| {race.name} | {duration(ours['seconds'])} | {fastest}, {duration(peer['seconds'])} "
        f"| {ratios[fastest]:.3g}x | {verdict} | {ours['megabytes']:.0f} / {peer['megabytes']:.0f} |"
    )


def run_suite(suite: str, only: str, clock: str, pythons: dict[str, Path]) -> list[str]:
    module = importlib.import_module(f"races.{suite}")
    races = {index: race for index, race in enumerate(module.RACES) if re.search(only, race.name)}
    environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    environment |= {**ONE_THREAD, "MLFLOW_DISABLE_TELEMETRY": "true"}
    with tempfile.TemporaryDirectory() as folder:
        for index, race in races.items():
            Path(folder, f"{index}.inputs").write_bytes(pickle.dumps(race.inputs()))
        for side, python in pythons.items():
            command = [python, HERE / "contestant.py", suite, side, clock, folder]
            subprocess.run(command, env=environment, stdout=sys.stderr, check=True)

        def read(index: int, side: str) -> Any:
            return pickle.loads(Path(folder, f"{index}.{side}").read_bytes()) if side in pythons else {}

        return [table_row(race, read(i, "ours")["classlab"], read(i, "peers")) for i, race in races.items()]


def main() -> int:
    suites = sorted(path.stem for path in (HERE / "races").glob("[!_]*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=suites, help=f"of: {', '.join(suites)}")
    parser.add_argument("--only", default="", help="run the rows whose name matches this pattern")
    parser.add_argument("--cpu-time", action="store_true", help="steadier than wall time on a busy machine")
    parser.add_argument("--peers", type=Path, help="a Python that has the peers already")
    parser.add_argument("--alone", action="store_true", help="time classlab only")
    options = parser.parse_args()
    pythons = {"ours": Path(sys.executable)}
    status = 0
    for suite in options.suites:
        if not options.alone:
            pythons["peers"] = (options.peers or peers_python(suite)).absolute()
        rows = run_suite(suite, options.only, "process_time" if options.cpu_time else "perf_counter", pythons)
        print(f"### {suite}\n\n| work | classlab | fastest peer | ratio | target | MB, ours / peer |")
        print("| --- | --: | --: | --: | --- | --: |", *rows, "", sep="\n", flush=True)
        status |= any("answers differ" in row for row in rows)
    return status


if __name__ == "__main__":
    raise SystemExit(main())
