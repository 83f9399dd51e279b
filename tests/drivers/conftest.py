from pathlib import Path

import pytest

from skeleton_drivers import SkelWriter
from tests.drivers.support import frame_at


@pytest.fixture
def skel(tmp_path):
    """Four seconds at 32 Hz, from the time 100. Each frame's only id is its number."""
    with SkelWriter(tmp_path / "take.skel") as writer:
        for number in range(129):
            writer.write(frame_at(100 + number / 32, (number,)))
    return writer.path


@pytest.fixture
def azure_fault(tmp_path, monkeypatch):
    """Installs the stand-in for pykinect-azure, and gives the file that names its fault."""
    folder = str(Path(__file__).with_name("stand_in"))
    fault = tmp_path / "fault"
    fault.write_text("")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", folder)
    monkeypatch.setenv("AZURE_STAND_IN", str(fault))
    return fault
