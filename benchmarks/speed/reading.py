"""Times every reader, from before the first import to the last frame, in a fresh process."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np
from scipy.io import savemat

from benchmarks.common import data_set, table
from benchmarks.speed.material import footage
from skeleton_drivers import STANDARD, Recording
from skeleton_drivers.figure import to_standard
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


def _write_kinds(folder: Path, recording: Recording) -> dict[str, Path]:
    """The same movement in each kind of file that other programs write."""
    joints = to_standard(recording.layout, recording.joints).astype(float).round(4)
    times, names = recording.row_times, STANDARD.joints
    rows, counts = np.c_[times, joints.reshape(len(joints), -1)], np.arange(len(joints))
    bare, lines, trc, listed, npy, mat = (
        folder / f"take.{end}" for end in ("txt", "tsv", "trc", "json", "npy", "mat")
    )
    np.savetxt(bare, rows, "%.4f", ",")
    by_joint = np.c_[
        times.repeat(len(names)), np.tile(range(len(names)), len(times)), joints.reshape(-1, 3)
    ]
    np.savetxt(lines, by_joint, ["%.4f", "%d", *["%.4f"] * 3], "\t", header="time\tjoint\tx\ty\tz")
    markers = "PathFileType\t4\nUnits\tDataRate\nm\t30\nFrame#\tTime\t" + "\t\t\t".join(names)
    np.savetxt(trc, np.c_[counts, rows], "%.4f", "\t", header=markers, comments="")
    poses = (dict(zip(names, pose, strict=True)) for pose in joints.tolist())
    listed.write_text(
        json.dumps([{"time": t, "joints": p} for t, p in zip(times, poses, strict=True)])
    )
    np.save(npy, joints)
    savemat(mat, {"joints": joints.T})
    return {
        "a table with no header": bare,
        "a row for each joint": lines,
        "TRC": trc,
        "JSON": listed,
        "`.npy`": npy,
        "`.mat`": mat,
    }


def _rows(folder: Path) -> Iterator[list[str]]:
    text, skel = folder / "take.csv", folder / "take.skel"
    for minutes in 6, 60:
        write_csv(text, footage(minutes))
        write_skel(skel, footage(minutes))
        yield _row(f"{minutes} min of `.csv`, bare numbers by `numpy.loadtxt`", LOADTXT, text)
        yield _row(f"{minutes} min of `.csv`", FRAMES, text)
        yield _row(f"{minutes} min of `.skel`", FRAMES, skel)
    for minutes in 1, 60:
        for kind, path in _write_kinds(folder, footage(minutes)).items():
            yield _row(f"{minutes} min of {kind}", FRAMES, path)
    for name in SETS:
        yield _row(f"The set `{name}`, with its labels", EXAMPLES, data_set(name))
    for pattern in "kinect-v2-csv/Ges*", "azure-csv/*.csv", "cmu-mocap/*.bvh":
        yield _row(f"The sample `{pattern}`", FRAMES, min(data_set("samples").glob(pattern)))


def report() -> None:
    with tempfile.TemporaryDirectory() as folder:
        table("Reading", ["Work", "Size", "Median"], _rows(Path(folder)))
