"""What the benchmarks share: the public data sets, the peer, and how results are shown."""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from skeleton_drivers import Example
from skeleton_drivers.files import read_examples

SEEDS = range(5)

_HDM05_TRAINING = ("bd", "bk", "dg")


def data_set(name: str) -> Path:
    if not os.environ.get("RECOGNIZER_DATA"):
        sys.exit("RECOGNIZER_DATA must name the folder of the public data sets")
    return Path(os.environ["RECOGNIZER_DATA"], name)


@cache
def examples(name: str) -> list[Example]:
    return read_examples(data_set(name))


def trains(person: str) -> bool:
    return person in _HDM05_TRAINING or (person.isdigit() and int(person) % 2 == 1)


def minirocket(job: str, *arguments: object) -> object:
    """Calls a function of `minirocket.py`, in an environment that uv makes for it."""
    command = [sys.executable, "-m", "uv", "run", "-q", Path(__file__).with_name("minirocket.py")]
    return pickle.loads(subprocess.check_output(command, input=pickle.dumps((job, arguments))))


def table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, each row as soon as it is known."""
    print(f"\n{title}\n\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
