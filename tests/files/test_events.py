"""One simulated movement gives the same events in whichever form it was written."""

import pytest

from recognizer import Recognizer, load_model
from skeleton_drivers.files import read_frames
from tests.files.writers import WRITERS, movement

SCRIPT = ("wave", "kick", "bend")


def starts(frames):
    recognizer = Recognizer(load_model("everyday"))
    events = [event for frame in frames for event in recognizer.push(frame)] + recognizer.stop()
    return [(event.label, event.time) for event in events if event.type == "action.start"]


@pytest.mark.parametrize("name", WRITERS)
def test_the_events_do_not_depend_on_the_format(name, tmp_path):
    truth = movement(SCRIPT, rest=1.5)
    WRITERS[name](tmp_path / "take", truth)
    labels, times = zip(*starts(read_frames(tmp_path / "take")), strict=True)
    assert labels == SCRIPT
    # MediaPipe has no neck or torso, so those are a little elsewhere.
    slack = 0.2 if name == "mediapipe" else 0.04
    assert times == pytest.approx([time for _, time in starts(truth)], abs=slack)
