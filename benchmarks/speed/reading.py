"""Times every reader, from before the first import to the last frame, in a fresh process."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.common import data_set, table
from benchmarks.speed.material import footage
from skeleton_drivers.files import write_csv
from skeleton_drivers.files.writing import write_skel

RUNS = 3
TIMER = """import sys, time
start, path = time.perf_counter(), sys.argv[1]
{}
print(time.perf_counter() - start)"""
LOADTXT = "import numpy; numpy.loadtxt(path, delimiter=',', skiprows=1)"
FRAMES = "from skeleton_drivers.files import read_frames\nfor frame in read_frames(path): pass"
EXAMPLES = "from skeleton_drivers.files import read_examples; read_examples(path)"
SETS = "kard", "precog", "utkinect", "msr-action3d", "msr-daily", "cad60", "hdm05"


def _row(work: str, code: str, path: Path) -> list[str]:
    command = [sys.executable, "-c", TIMER.format(code), path]
    spent = median(float(subprocess.check_output(command)) for _ in range(RUNS))
    size = sum(file.stat().st_size for file in [path, *path.rglob("*")])
    return [work, f"{size / 1e6:.1f} MB", f"{spent:.2f} s"]


def _rows(folder: Path) -> Iterator[list[str]]:
    text, skel = folder / "take.csv", folder / "take.skel"
    for minutes in 6, 60:
        write_csv(text, footage(minutes))
        write_skel(skel, footage(minutes))
        yield _row(f"{minutes} min of `.csv`, bare numbers by `numpy.loadtxt`", LOADTXT, text)
        yield _row(f"{minutes} min of `.csv`", FRAMES, text)
        yield _row(f"{minutes} min of `.skel`", FRAMES, skel)
    for name in SETS:
        yield _row(f"The set `{name}`, with its labels", EXAMPLES, data_set(name))
    for pattern in "kinect-v2-csv/Ges*", "azure-csv/*.csv", "cmu-mocap/*.bvh":
        yield _row(f"The sample `{pattern}`", FRAMES, min(data_set("samples").glob(pattern)))


def report() -> None:
    with tempfile.TemporaryDirectory() as folder:
        table("Reading", ["Work", "Size", "Median"], _rows(Path(folder)))
