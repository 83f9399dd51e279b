"""Times commands as whole processes."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.common import data_set
from benchmarks.speed.library import times
from benchmarks.speed.load import COMMAND
from benchmarks.speed.material import as_folder, footage, single_takes
from benchmarks.speed.rows import Row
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
        yield from _learning(Path(folder))
