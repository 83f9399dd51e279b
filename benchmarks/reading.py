"""Times reading a one-hour, 30 Hz recording of simulated movement, and the public data sets.

Each figure is the best of three fresh processes, from before the first import to the last frame.
The baseline is NumPy's `loadtxt` on the same file, which only parses the numbers.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from skeleton_drivers import LAYOUTS, STANDARD, Recording
from skeleton_drivers.files import write_csv
from skeleton_drivers.files.writing import write_skel
from skeleton_drivers.simulator import ACTIONS, perform

RATE, RUNS = 30, 3
TIMER = """import sys, time
start, path = time.perf_counter(), sys.argv[1]
{}
print(time.perf_counter() - start, time.process_time())"""
LOADTXT = "import numpy; numpy.loadtxt(path, delimiter=',', skiprows=1)"
RECORDING = "from skeleton_drivers.files import read_recording; read_recording(path)"
FRAMES = "from skeleton_drivers.files import read_frames\nfor frame in read_frames(path): pass"
EXAMPLES = "from skeleton_drivers.files import read_examples; read_examples(path)"


def simulated(minutes: int, layout: str) -> Recording:
    """A layout's further joints repeat the torso."""
    take = perform(ACTIONS, seed=0, rate=RATE).recording.joints
    names = LAYOUTS[layout].joints
    places = [STANDARD.joints.index(name if name in STANDARD.joints else "torso") for name in names]
    frames = np.arange(minutes * 60 * RATE)
    joints = take[frames % len(take)][:, places]
    return Recording.of_one_body(joints, frames / RATE, LAYOUTS[layout])


def report(name: str, code: str, path: Path) -> None:
    command = [sys.executable, "-c", TIMER.format(code), path]
    runs = [subprocess.check_output(command, text=True).split() for _ in range(RUNS)]
    wall, processor = np.array(runs, float).min(axis=0)
    print(f"{name:48} {wall:6.2f} s {processor:6.2f} s of CPU", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        table, skel = Path(folder, "take.csv"), Path(folder, "take.skel")
        for minutes, layout in ((1, "standard"), (60, "standard"), (60, "kinect2")):
            recording = simulated(minutes, layout)
            write_csv(table, recording)
            write_skel(skel, recording)
            print(f"{minutes} min of {layout}: {table.stat().st_size / 1e6:.0f} MB as CSV")
            report("  CSV, numpy.loadtxt", LOADTXT, table)
            report("  CSV, read_recording", RECORDING, table)
            report("  CSV, every frame of read_frames", FRAMES, table)
            report("  .skel, read_recording", RECORDING, skel)
            report("  .skel, every frame of read_frames", FRAMES, skel)
    if data := os.environ.get("RECOGNIZER_DATA"):
        for name in ("kard", "precog", "utkinect", "msr-action3d", "msr-daily", "cad60", "hdm05"):
            report(f"{name}, read_examples", EXAMPLES, Path(data, name))


if __name__ == "__main__":
    main()
