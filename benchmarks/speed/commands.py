"""Times commands as whole processes."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import get_args

from benchmarks.common import data_set
from benchmarks.speed.library import times
from benchmarks.speed.load import COMMAND
from benchmarks.speed.material import as_folder, footage, single_takes
from benchmarks.speed.rows import Row
from recognizer.core.events import ActionEnd, ActionStart, Posture, PostureChange
from recognizer.service.messages import Stamper
from recognizer.service.outputs.event_log import log_files
from skeleton_drivers.files import write_csv
from skeleton_drivers.files.writing import write_skel

ODD = "--people", "1,3,5,7,9"


def seconds(*arguments: object, runs: int = 3, **variables: str) -> float:
    """The median."""

    def run(_: int) -> None:
        command = [*COMMAND, *map(str, arguments)]
        subprocess.run(command, check=True, capture_output=True, env=os.environ | variables)

    return median(times(run, range(runs)))


def _recordings(folder: Path) -> Iterator[Row]:
    table, skel, output = folder / "a.csv", folder / "a.skel", folder / "b.skel"
    for minutes in 6, 60:
        write_csv(table, footage(minutes))
        write_skel(skel, footage(minutes))
        for path in table, skel:
            pace = 60 * minutes / seconds("label", path, "--json")
            yield Row(f"`label`, {minutes} min of `{path.suffix}`", "× real time", pace)
        spent = seconds("convert", table, "-o", output, "--overwrite")
        yield Row(f"`convert`, {minutes} min of `.csv`", "s", spent)
    for jobs in 1, 2:
        spent = seconds("label", *[skel] * 10, "--json", "--jobs", jobs, runs=1)
        yield Row(f"`label --jobs {jobs}`, ten files of an hour", "× real time", 36000 / spent)


def month_of_events(path: Path, count: int) -> None:
    """Made-up events of one person, evenly spread over 30 days, in rotated files."""
    stamper, files = Stamper(), [path, *log_files(path)[2:]]
    lines = []
    for step in range(count // 3):
        time, label = step * 3 * 30 * 86400 / count, f"action-{step % 19}"
        common = "kinect2", 1, step, label, 0.9, time, time, (0.1, 0.2, 2.5), "everyday"
        for event in (
            ActionStart(*common),
            ActionEnd(*common, time, "finished", ("left_wrist", "left_elbow")),
            PostureChange("kinect2", 1, get_args(Posture)[step % 3], (0.1, 0.2, 2.5), time),
        ):
            lines.append(json.dumps(stamper.message(event).fields | {"sent": 1.79e9 + time}) + "\n")
    each = len(lines) // len(files) + 1
    for at, file in enumerate(reversed(files)):
        file.write_text("".join(lines[at * each : (at + 1) * each]))


def _summary(folder: Path) -> Iterator[Row]:
    log = folder / "events.jsonl"
    for count in 60_000, 600_000:
        month_of_events(log, count)
        spent = seconds("summary", log, "--report", folder / "month.html")
        yield Row(f"`summary --report`, a month of {count:,} events", "s", spent)


def _learning(folder: Path) -> Iterator[Row]:
    takes, model = as_folder(single_takes(10), folder / "takes"), folder / "model.safetensors"
    msr = data_set("msr-action3d")
    yield Row("`train`, ten single takes", "s", seconds("train", takes, "-o", model))
    spent = seconds("train", takes, "-o", model, "--extend", "everyday")
    yield Row("`train --extend everyday`, the same", "s", spent)
    yield Row("`train`, MSR Action3D's odd people", "s", seconds("train", msr, *ODD, "-o", model))
    yield Row("`evaluate`, MSR Action3D", "s", seconds("evaluate", msr, "--model", model))
    clips = sorted(msr.glob("a*_s01_*.txt"))
    for files in clips[:1], clips[:50], clips[:50] * 10:
        yield Row(f"`classify`, {len(files)} of its clips", "s", seconds("classify", *files))
    cache = {"NUMBA_CACHE_DIR": str(folder / "empty")}
    yield Row("`label`, nothing compiled", "s", seconds("label", clips[0], runs=1, **cache))
    spent = seconds("train", takes, "-o", model, runs=1, **cache)
    yield Row("then the first `train`", "s", spent)


def measure() -> Iterator[Row]:
    yield Row("`--help`", "s", seconds("--help"))
    with tempfile.TemporaryDirectory() as folder:
        yield from _recordings(Path(folder))
        yield from _summary(Path(folder))
        yield from _learning(Path(folder))
