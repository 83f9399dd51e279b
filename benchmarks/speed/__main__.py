"""Prints the speed of every interface. Needs `RECOGNIZER_DATA`, Linux and a quiet machine."""

import argparse
from collections.abc import Callable, Iterable

from threadpoolctl import threadpool_limits

from benchmarks.common import table
from benchmarks.papers import live
from benchmarks.speed import commands, crowd, daemon, library, methods, reading
from benchmarks.speed.rows import Row


def _table(title: str, measure: Callable[[], Iterable[Row]]) -> Callable[[], None]:
    return lambda: table(title, ["Work", "Median", "p99"], map(Row.cells, measure()))


def _papers() -> None:
    with threadpool_limits(1):
        live.speed()


PARTS = {
    "decisions": _table("One decision", library.decisions),
    "training": _table("Training, in Python", library.training),
    "commands": _table("Commands", commands.measure),
    "daemon": _table("The daemon", daemon.measure),
    "crowd": _table("Crowds", crowd.measure),
    "reading": reading.report,
    "methods": methods.report,
    "papers": _papers,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    for part in parser.parse_args().only:
        PARTS[part]()
