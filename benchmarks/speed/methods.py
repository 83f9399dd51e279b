"""Times each method, trained on PRECOG's odd people, through each interface."""

import tempfile
from pathlib import Path

from benchmarks.common import examples, table, trains
from benchmarks.speed import daemon
from benchmarks.speed.commands import seconds
from benchmarks.speed.library import pushes, times
from benchmarks.speed.material import footage
from benchmarks.speed.rows import spread
from recognizer import load_model
from recognizer.methods import METHODS
from recognizer.storage import save_model
from recognizer.training.train import train
from skeleton_drivers.files.writing import write_skel

HEADINGS = [
    *("Method", "Training", "Mean `push`, 15 Hz", "`label`, 1 min", "`label`, 10 min"),
    *("Daemon, 6 people: latency", "p99", "CPU"),
]


def _row(method: str, folder: Path) -> list[str]:
    path = folder / f"{method}.safetensors"
    shown = [example for example in examples("precog") if trains(example.person)]
    (training,) = times(lambda given: save_model(train(given, method=method), path), [shown])
    spent = pushes(load_model(path), 1)
    cells = [f"`{method}`", f"{training:.0f} s", f"{1e6 * sum(spent) / len(spent):.0f} µs"]
    for minutes in 1, 10:
        write_skel(folder / "a.skel", footage(minutes))
        cells.append(f"{seconds('label', folder / 'a.skel', '--model', path, runs=1):.1f} s")
    trial = daemon.one_sensor(str(path))
    return [*cells, *spread("", trial.latencies).cells()[1:], f"{trial.cpu_percent:.0f}%"]


def report() -> None:
    with tempfile.TemporaryDirectory() as folder:
        table("Methods", HEADINGS, (_row(method, Path(folder)) for method in METHODS))
