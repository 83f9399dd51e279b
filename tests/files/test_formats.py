"""Every format is known by its content alone, and gives the same person."""

import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from skeleton_drivers import STANDARD, InputError
from skeleton_drivers.figure import to_standard
from skeleton_drivers.files import Hints, read_frames, read_recording, write_csv
from tests.files import writers
from tests.files.writers import WRITERS, movement


def standard(recording):
    return to_standard(recording.layout, recording.joints)


@pytest.mark.parametrize("name", WRITERS)
def test_a_right_hand_wave_reads_back_from_every_format(name, tmp_path):
    truth = movement()
    WRITERS[name](tmp_path / "take", truth)
    found = read_recording(tmp_path / "take")
    error = standard(found) - truth.joints
    if name in ("bvh", "amc"):  # a studio has no sensor to measure from
        error -= error[0, 0]
    if name == "mediapipe":  # it has no neck or torso
        error = np.delete(error, [1, 2], axis=1)
    assert np.abs(error).max() < 1e-4
    assert found.times == pytest.approx(truth.times - truth.times[0], abs=1e-3)

    write_csv(tmp_path / "again.csv", found)
    again = read_recording(tmp_path / "again.csv")
    assert np.array_equal(standard(again), standard(found))
    assert np.array_equal(again.times, found.times)
    assert np.array_equal(again.ids, found.ids)
    assert set(again.layout.joints) == {*found.layout.joints, *STANDARD.joints}


def test_action3d_is_at_15_hz(tmp_path):
    truth = movement(rate=15)
    (tmp_path / "clip").write_text(writers.action3d(truth))
    found = read_recording(tmp_path / "clip")
    assert standard(found) == pytest.approx(truth.joints, abs=1e-5)
    assert found.times[15] == 1


@pytest.mark.parametrize("name", ["csv", "skel"])
def test_frames_name_their_source_as_it_was_given(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    WRITERS[name](tmp_path / "take", movement())
    assert {frame.source for frame in read_frames("./take")} == {"./take"}


def test_ntu_bodies_keep_their_ids_when_they_change_places(tmp_path):
    one, other = 72057594037928001, 72057594037928002
    ids = [[], [one, other], [other, one]]
    (tmp_path / "a.skeleton").write_bytes(writers.ntu(movement(), lambda f: ids[f % 3]).encode())
    write_csv(tmp_path / "a.csv", read_recording(tmp_path / "a.skeleton"))
    for name in ("a.skeleton", "a.csv"):
        frames = list(read_frames(tmp_path / name))
        assert [sorted(frame.ids) for frame in frames[:3]] == [[], [one, other], [one, other]]
        for frame in frames[1:3]:
            x = dict(zip(frame.ids, frame.joints[:, 0, 0], strict=True))
            assert x[other] - x[one] == pytest.approx(1, abs=1e-5)


def test_azure_frames_may_be_empty(tmp_path):
    document = json.loads(writers.azure_json(movement()))
    document["frames"][1]["bodies"] = []
    (tmp_path / "a.json").write_text(json.dumps(document, indent=1))
    assert [frame.ids for frame in read_frames(tmp_path / "a.json")][:3] == [(7,), (), (7,)]


ARM = """JOINT {0}Collar {{
    OFFSET 0 50 0
    CHANNELS 0
    JOINT {0}Shoulder {{
      OFFSET {1}20 0 0
      CHANNELS 3 Zrotation Xrotation Yrotation
      JOINT {0}Elbow {{
        OFFSET {1}30 0 0
        CHANNELS 1 Yrotation
        JOINT {0}Wrist {{
          OFFSET {1}25 0 0
          End Site
          {{
            OFFSET {1}9 0 0
          }}
        }}
      }}
    }}
  }}
  JOINT {0}Hip {{
    OFFSET {1}10 0 0
  }}
"""
BVH = (
    "HIERARCHY\nROOT Hips {\n  OFFSET 0 0 0\n  CHANNELS 3 Xposition Yposition Zposition\n"
    + ARM.format("Left", "")
    + ARM.format("Right", "-")
    + "}\nMOTION\nFrames: 1\nFrame Time: .01\n0 0 0 40 25 -70 -35 0 0 0 0\n"
)


def bone(recording, start, end):
    names = recording.layout.joints
    return recording.joints[0, names.index(end)] - recording.joints[0, names.index(start)]


def test_bvh_angles_turn_in_the_order_of_their_channels(tmp_path):
    (tmp_path / "a.bvh").write_text(BVH)
    found = read_recording(tmp_path / "a.bvh", Hints(axes="x,y,z"))
    shoulder = Rotation.from_euler("ZXY", [40, 25, -70], degrees=True)
    elbow = shoulder * Rotation.from_euler("Y", -35, degrees=True)
    upper, lower = shoulder.apply([0.3, 0, 0]), elbow.apply([0.25, 0, 0])
    assert bone(found, "left_shoulder", "left_elbow") == pytest.approx(upper, abs=1e-5)
    assert bone(found, "left_elbow", "left_wrist") == pytest.approx(lower, abs=1e-5)


def test_the_bvh_root_moves_from_its_offset(tmp_path):
    (tmp_path / "a.bvh").write_text(
        BVH.replace("OFFSET 0 0 0", "OFFSET 0 90 0").replace(".01\n0 0", ".01\n0 5")
    )
    assert read_recording(tmp_path / "a.bvh").joints[0, 0, 1] == pytest.approx(0.95)


ASF_BONE = "begin\nname {}\ndirection {} 0 0\nlength {}\naxis {} XYZ\n{}\nend\n"
ASF = (
    "# für Bonn\n:units\nlength 0.5\nangle deg\n:root\norder TX TY TZ RX RY RZ\n:bonedata\n"
    + "".join(
        ASF_BONE.format(f"{side}clavicle", sign, 3.5, "0 0 0", "")
        + ASF_BONE.format(f"{side}humerus", sign, 6, "180 -30 -90", "dof rx ry rz")
        + ASF_BONE.format(f"{side}radius", sign, 5, "0 0 0", "")
        for side, sign in (("l", 1), ("r", -1))
    )
    + ":hierarchy\nbegin\nroot lclavicle rclavicle\nlclavicle lhumerus\nlhumerus lradius\n"
    "rclavicle rhumerus\nrhumerus rradius\nend\n"
)
AMC = ":FULLY-SPECIFIED\n:DEGREES\n1\nroot 1 2 3 10 20 30\nlhumerus 40 25 -70\nrhumerus 0 0 0\n"


def test_amc_angles_turn_about_their_bones_own_axes(tmp_path):
    (tmp_path / "11.asf").write_bytes(ASF.encode("latin-1"))
    (tmp_path / "1.asf").write_text("another person")
    (tmp_path / "11_01.amc").write_text(AMC)
    found = read_recording(tmp_path / "11_01.amc", Hints(axes="x,y,z"))
    root, axes, turn = (
        Rotation.from_euler("xyz", angles, degrees=True)
        for angles in ([10, 20, 30], [180, -30, -90], [40, 25, -70])
    )
    upper = (root * axes * turn * axes.inv()).apply([12 * 0.0254, 0, 0])
    assert bone(found, "left_shoulder", "left_elbow") == pytest.approx(upper, abs=1e-5)


def test_amc_bones_that_change_places_are_not_mistaken_for_each_other(tmp_path):
    (tmp_path / "a.asf").write_text(ASF, encoding="utf-8")
    (tmp_path / "a.amc").write_text(AMC + "2\nroot 1 2 3 0 0 0\nrhumerus 0 0 0\nlhumerus 9 9 9\n")
    with pytest.raises(InputError, match="same order"):
        read_recording(tmp_path / "a.amc")


def test_an_amc_file_asks_for_its_skeleton(tmp_path):
    (tmp_path / "bones.txt").write_text(ASF, encoding="utf-8")
    (tmp_path / "a.amc").write_text(AMC)
    with pytest.raises(InputError, match="--skeleton"):
        read_recording(tmp_path / "a.amc")
    assert len(read_recording(tmp_path / "a.amc", Hints(skeleton=tmp_path / "bones.txt"))) == 1


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: "", "is empty"),
        (lambda: "Dear diary,\n", "not a recording in any known format"),
        (lambda: "\0\1\2", "nor UTF-8"),
        (lambda: ASF, "give the AMC file"),
        (lambda: BVH.replace("OFFSET 0 50 0", "OFFSET 0 fifty 0"), "line 6"),
        (lambda: BVH.replace("Wrist", "Paw"), "left_wrist"),
        (lambda: BVH.replace("-70", "seventy"), "line 53: expected a number, not 'seventy'"),
        (lambda: BVH[:-5], "cut off"),
        (lambda: '{"frames": [{"bodies": []}]}', "found no joints"),
        (lambda: writers.azure_json(movement()).replace('"body_id"', '"id"'), "frame 1.*body_id"),
        (lambda: '{"frames": [', "line 1 column"),
        (lambda: '{"a":' * 100_000, "nested too deeply"),
        (lambda: writers.ntu(movement())[:5000], r"line \d+: the frame is cut off"),
        (lambda: writers.daily(movement())[:5000], r"frame \d+ is cut off"),
        (lambda: writers.utkinect(movement()) + "nan" + " 1" * 60, "no proper time"),
        (lambda: writers.kard(movement()) + "1 2 3\n", "cut off"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(make, message, tmp_path):
    (tmp_path / "bad").write_bytes(make().encode())
    with pytest.raises(InputError, match=f"bad.*{message}"):
        read_recording(tmp_path / "bad")


@pytest.mark.parametrize(
    "hint", [{"units": "ft"}, {"axes": "x,x,z"}, {"rate": 0}, {"rate": np.nan}, {"time_unit": "h"}]
)
def test_a_bad_hint_names_its_option(hint):
    with pytest.raises(InputError, match="--" + next(iter(hint)).replace("_", "-")):
        Hints(**hint)
