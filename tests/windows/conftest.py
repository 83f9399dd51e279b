"""Windows Python under Wine, with the real pykinect2 and comtypes and a stand-in Kinect20.dll."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from skeleton_drivers import LAYOUTS, STANDARD
from skeleton_drivers.simulator import perform

PROJECT = Path(__file__).parents[2]
SOURCES = PROJECT, PROJECT / "drivers", PROJECT / "models"
KINECT2 = LAYOUTS["kinect2"]
FOREVER = 2**31 - 1
_SWITCHES = "plugged open_fails joints_fail polls_per_frame last_frame slots frames_per_id poses"
_CONTROL = np.dtype(
    [
        *((name, "<i4") for name in _SWITCHES.split()),
        ("floor", "<f4", 4),
        *((name, "<i4") for name in ("frame", "opens", "live", "misuses")),
        ("joints", "<f4", (1000, len(KINECT2.joints), 4)),
    ]
)


class Windows:
    """Runs Python. `kinect` is the stand-in's control block, shared with it; see kinect20.c."""

    def __init__(self, python, runtime, folder):
        self.folder = folder
        self._python = python
        self.kinect = np.memmap(folder / "control", _CONTROL, "w+", shape=1).view(np.recarray)[0]
        self.environment = os.environ | {
            "PYTHONPATH": ";".join(f"Z:{path}" for path in (*SOURCES, runtime)),
            "KINECT_STAND_IN": f"Z:{folder / 'control'}",
        }
        self.kinect.plugged, self.kinect.slots = 1, 1 << 4
        self.kinect.last_frame = self.kinect.frames_per_id = FOREVER
        self.show(perform(["wave"], seed=1).recording.joints)

    def show(self, joints):
        """Has the person go through `joints` (frames, 15, 3) over and over."""
        self.kinect.joints[:] = 0
        for index, name in enumerate(STANDARD.joints):
            joint = self.kinect.joints[: len(joints), KINECT2.joints.index(name)]
            joint[:, :3], joint[:, 3] = joints[:, index], 2
        self.kinect.poses = len(joints)

    @property
    def log(self):
        """What the latest process has printed so far."""
        if not self._output.closed:
            self._printed += self._output.read() or b""
        return self._printed.decode(errors="replace")

    @contextmanager
    def start(self, *arguments):
        with subprocess.Popen(
            [self._python, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,  # under Wine, Python cannot start with its output in a file
            stderr=subprocess.STDOUT,
        ) as process:
            self._output, self._printed = process.stdout, b""
            os.set_blocking(self._output.fileno(), False)  # Wine's services keep the pipe open
            try:
                yield process
            finally:
                process.kill()
                print(self.log)

    def run(self, *arguments):
        with self.start(*arguments) as process:
            return process.wait(180)


@pytest.fixture(scope="session")
def wine():
    if not os.environ.get("RECOGNIZER_WINE"):
        pytest.skip("RECOGNIZER_WINE does not name a folder that .ci/wine has set up")
    return Path(os.environ["RECOGNIZER_WINE"]).absolute() / "python"


@pytest.fixture(scope="session")
def runtime(wine, tmp_path_factory):
    """A folder that, on Python's path, makes the stand-in loadable as if it were installed."""
    path = tmp_path_factory.mktemp("runtime") / "Kinect20.dll"
    path.with_name("sitecustomize.py").write_text(
        "import os; os.add_dll_directory(os.path.dirname(__file__))"
    )
    code = Path(__file__).with_name("kinect20.c")
    subprocess.run(["x86_64-w64-mingw32-gcc", "-shared", "-O1", "-o", path, code], check=True)
    return path.parent


@pytest.fixture
def windows(wine, runtime, tmp_path):
    return Windows(wine, runtime, tmp_path)
