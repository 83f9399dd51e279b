"""Files that imitate other people's recorders. Each shows one person who raises the right wrist."""

from pathlib import Path

import numpy as np
import pytest

from skeleton_drivers import InputError
from skeleton_drivers.figure import Figure
from skeleton_drivers.files import Hints, read_recording

CASES = Path(__file__).parents[3] / "shared" / "cases"
FRAMES = {"01": 91, "04": 46, "05": 91, "06": 91, "08": 91, "09": 91, "10": 181, "12": 91, "14": 91}

pytestmark = pytest.mark.skipif(not CASES.is_dir(), reason="there is no ../shared/cases")


@pytest.mark.parametrize("number", FRAMES)
def test_a_case_gives_its_person(number):
    found = read_recording(
        next(CASES.glob(f"{number}-*")), Hints(rate=30 if number == "05" else None)
    )
    figure = Figure(found.layout, found.joints)
    assert (len(found), found.seconds) == (FRAMES[number], pytest.approx(3, abs=0.005))
    assert figure.trunk() == pytest.approx(0.45, abs=0.02)
    assert np.median(figure["right_shoulder"] - figure["left_shoulder"], axis=0) == pytest.approx(
        [0.35, 0, 0], abs=0.03
    )
    assert (figure["right_wrist"] - figure.middle("shoulder"))[:, 1].max() == pytest.approx(
        0.6, abs=0.05
    )
    assert figure.lead() > 0


def test_fractions_of_a_picture_are_refused():
    with pytest.raises(InputError, match="places in a picture"):
        read_recording(next(CASES.glob("02-*")))
