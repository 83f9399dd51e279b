"""Each kind of table, array and JSON gives the simulated person who was written into it."""

import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat

from skeleton_drivers import LAYOUTS, STANDARD, InputError, open_source
from skeleton_drivers.figure import to_standard
from skeleton_drivers.files import Hints, read_examples, read_recording
from skeleton_drivers.files.orders import ORDERS, UNUSED
from tests.files.writers import AZURE_AXES, NAMES, WRITERS, joints, movement, table, text

TRUTH = movement(rate=20)
AT_30_HZ = np.arange(len(TRUTH)) / 30
TIMES = TRUTH.times - TRUTH.times[0]
V2, V2_NAMES = joints(TRUTH, LAYOUTS["kinect2"].joints), NAMES["kinect2"]
HIPS = joints(TRUTH, ["pelvis"])
WORLD = (joints(TRUTH, LAYOUTS["mediapipe"].joints) - HIPS) * AZURE_AXES
PICTURE = WORLD * [0.3, 0.45, 0.3] + [0.5, 0.5, 0]
NOISE = np.random.default_rng(0).uniform(0.5, 1, (len(TRUTH), 33, 4))
LIMBS = slice(3, None)  # some orders have no head, neck or torso


def assert_is_truth(found, times=TIMES):
    """Wherever in the room the person is."""
    error = to_standard(found.layout, found.joints)[:, LIMBS] - TRUTH.joints[:, LIMBS]
    assert np.abs(error - error[:, :1]).max() < 1e-3
    assert found.times == pytest.approx(times, abs=1e-3)


@pytest.fixture
def read(tmp_path):
    def read(content, **hints):
        path = tmp_path / "take"
        if callable(content):
            with path.open("wb") as file:
                content(file)
        else:
            path.write_text(content if isinstance(content, str) else json.dumps(content))
        return read_recording(path, Hints(**hints))

    return read


def flat(*parts):
    """A row for each frame."""
    return np.hstack([np.reshape(part, (len(TRUTH), -1)) for part in parts]).tolist()


def in_order(order):
    points = joints(TRUTH, ["head" if name == UNUSED else name for name in order.joints])
    points[:, np.array(order.joints) == UNUSED] = 0
    return points


@pytest.mark.parametrize("order", ORDERS, ids=lambda order: f"{order.name}-{len(order.joints)}")
def test_the_order_of_unnamed_joints_is_found(order, read):
    points, times = in_order(order), np.arange(len(TRUTH)) / order.rate
    assert_is_truth(read(text(flat(points))), times)
    assert_is_truth(read(text(points.reshape(-1, 3).tolist(), " ")), times)
    assert_is_truth(read(lambda file: np.save(file, points), layout=order.name), times)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.sampled_from(ORDERS), st.integers(0, 4), st.integers(0, 2), st.booleans(), st.booleans())
def test_other_cells_do_not_shift_the_joints(tmp_path_factory, order, each, last, counted, mm):
    points = in_order(order) * (1000 if mm else 1)
    extras = np.resize(NOISE, (*points.shape[:2], each))
    first = [np.arange(len(TRUTH))] * counted + [TIMES * 1000 + 5000]
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    path.write_text(text(flat(*first, np.dstack([points, extras]), np.zeros((len(TRUTH), last)))))
    assert_is_truth(read_recording(path))


@given(st.permutations(range(3)), st.booleans())
@settings(deadline=None)
def test_an_arrays_axes_may_be_in_any_order(tmp_path_factory, axes, matlab):
    path, array = tmp_path_factory.getbasetemp() / "array", V2.transpose(axes)
    with path.open("wb") as file:
        savemat(file, {"skeleton": array}) if matlab else np.save(file, array)
    assert_is_truth(read_recording(path), AT_30_HZ)


def by_joint(row, header=None, names=range(25)):
    rows = [
        row(frame, float(TIMES[frame]), name, point)
        for frame, pose in enumerate(V2.tolist())
        for name, point in zip(names, pose, strict=True)
    ]
    return (header + "\n" if header else "") + text(rows)


def two_rows(upper, lower, lead=("", "time"), points=V2):
    above = [lead[0], *(cell for name in V2_NAMES for cell in upper(name))]
    return text([above, [lead[1], *lower * 25], *flat(TIMES, points)])


def trc(names, points, units="mm"):
    rows = [
        ["PathFileType", 4, "(X/Y/Z)", "take.trc"],
        ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units"],
        [20, 20, len(TRUTH), len(names), units],
        ["Frame#", "Time", *(cell for name in names for cell in (name, "", ""))],
        ["", "", *(f"{axis}{at + 1}" for at in range(len(names)) for axis in "XYZ")],
        [],
    ]
    return text(rows + [[*row, ""] for row in flat(np.arange(len(TRUTH)) + 1, TIMES, points)], "\t")


def frames(make, points=V2):
    return [make(float(time), pose) for time, pose in zip(TIMES, points.tolist(), strict=True)]


def xyz(point, keys="xyz"):
    return dict(zip(keys, point, strict=True))


def by_name(pose, make=list):
    return dict(zip(V2_NAMES, map(make, pose), strict=True))


STUDIO = joints(TRUTH, STANDARD.joints) * [-1000, 1000, -1000]
MARKERS = ["LFHD", "C7", "STRN"] + [
    side + part
    for limb in (("SHO", "ELB", "WRA"), ("ASI", "KNE", "ANK"))
    for side in "LR"
    for part in limb
]
CLOCKED = {
    "a clock of unknown name": table(TRUTH, "kinect2", time="Zeit", per_second=1000),
    "a clock of unknown name, last": text(
        [[*(f"{n}{a}" for n in V2_NAMES for a in "XYZ"), "row", "when"],
         *flat(V2, np.arange(len(TRUTH)), TIMES)]),
    "a fine clock beside a coarse one": text(
        [["time", "elapsed", *(f"{n}{a}" for n in V2_NAMES for a in "XYZ")],
         *flat(TIMES // 1, TIMES, V2)]),
    "seconds and nanoseconds": text(
        [["stamp.secs", "stamp.nsecs", *(f"{n}.{a}" for n in V2_NAMES for a in "xyz")],
         *flat(TIMES // 1 + 1.7e9, (TIMES % 1 * 1e9).round(), V2)]),
    "all x, then y, then z": text(flat(TIMES, V2.transpose(0, 2, 1))),
    "a header that only counts": text(
        [["time", *(f"f{at}" for at in range(75))], *flat(TIMES, V2)]),
    "some numbered landmarks": text(
        [["t", *(f"{a}{n}" for n in range(11, 29) for a in "xyz")], *flat(TIMES, WORLD[:, 11:29])]),
    "picture and world landmarks": text(
        [["t", *(f"{n}_{w}{a}" for w in ("", "world_") for n in NAMES["mediapipe"] for a in "xyz")],
         *flat(TIMES, PICTURE, WORLD)]),
    "two rows": two_rows(lambda name: [name] * 3, [*"xyz"]),
    "two rows with merged cells": two_rows(lambda name: [name, "", ""], [*"XYZ"], ("Time", "")),
    "two rows with quaternions": two_rows(
        lambda name: [name] * 7, [*"xyzxyzw"], points=np.dstack([V2, NOISE[:, :25]])),
    "trc": trc(MARKERS, STUDIO),
    "trc with a title": "My study\n" + trc(MARKERS, STUDIO),
    "trc with added markers": trc(
        [*STANDARD.joints, *(f"{n}_study" for n in STANDARD.joints)],
        np.hstack([STUDIO, STUDIO + 50])),
    "trc with z up": trc(STANDARD.joints, STUDIO[..., [2, 0, 1]] / 1000 + [0, 0, 1], "m"),
    "a row a joint, by name": by_joint(
        lambda f, t, n, p: [f, t, 7, n, *p, "Tracked"],
        "Frame,Time,BodyId,JointType,X,Y,Z,TrackingState", V2_NAMES),
    "a row a joint, each with its own time": by_joint(
        lambda f, t, n, p: [t + n * 1e-5, n, *p], "time,joint,pos_x,pos_y,pos_z"),
    "a row a joint, with ids from 1": by_joint(
        lambda f, t, n, p: [t, n, *p], "time,id,x,y,z", range(1, 26)),
    "a row a joint, with no names": by_joint(lambda f, t, n, p: [t, *p], "time,x,y,z"),
    "a row a joint, with no header": by_joint(lambda f, t, n, p: [t, n, *p, 0, 0, 0, 1, 2]),
    "a row a joint, with names and no header": by_joint(
        lambda f, t, n, p: [round(t * 1000), n, *p], names=V2_NAMES),
    "json by name": frames(lambda t, pose: {"time": t, "joints": by_name(pose)}),
    "json lines": "\n".join(
        map(json.dumps, frames(lambda t, pose: {"t": t, **by_name(pose, xyz)}))) + '\n{"t": 9',
    "json of the kinect sdk": {"created": "2020", "frames": frames(lambda t, pose: {
        "RelativeTime": f"00:00:{t:07.4f}",
        "Bodies": [{"TrackingId": 72057594037928001, "Joints": by_name(
            pose, lambda p: {"Position": xyz(p, "XYZ"), "TrackingState": 2}),
            "JointOrientations": by_name(pose, lambda p: xyz([0, 0, 0, 1], "XYZW"))}]})},
    "json of kinectron": frames(lambda t, pose: {"timestamp": 1.7e12 + t * 1000, "joints": [
        {"jointType": at, "depthX": 0.5, **xyz(p, ["cameraX", "cameraY", "cameraZ"])}
        for at, p in enumerate(pose)]}),
    "json of mediapipe": frames(lambda t, pose: {
        "timestamp_ms": t * 1000,
        "pose_landmarks": [[xyz(p) for p in PICTURE[0].tolist()]],
        "pose_world_landmarks": [[xyz(p) | {"visibility": 0.9} for p in pose]]}, WORLD),
    "json keyed by frame": {"fps": 20, "data": {
        f"frame_{at}": [{"name": name, **xyz(p)} for name, p in by_name(pose).items()]
        for at, pose in enumerate(V2.tolist())}},
    "json with a list of names": {
        "joint_names": V2_NAMES[::-1], "fps": 20, "frames": V2[:, ::-1].tolist()},
    "json of a table's rows": frames(lambda t, pose: {"time": t} | {
        f"{name}_{axis}": value for name, p in by_name(pose, xyz).items()
        for axis, value in p.items()}),
    "npz with times": lambda file: np.savez(file, joints=V2, timestamps=TIMES, image=NOISE[0]),
    "npz with names": lambda file: np.savez(file, p=V2[:, ::-1], names=V2_NAMES[::-1], fps=20),
    "npy of a table": lambda file: np.save(file, flat(TIMES, V2)),
    "mat of a struct": lambda file: savemat(file, {"take": {"xyz": V2.T, "fps": 20}}),
    "mat of a struct a frame": lambda file: savemat(file, {"take": np.array(
        list(zip(TIMES, V2, strict=True)), [("time", "O"), ("joints", "O")])}),
}  # fmt: skip
UNCLOCKED = {
    "saved by pandas": text(
        [["", *range(132)], *flat(np.arange(len(TRUTH)), np.dstack([WORLD, NOISE[..., 0]]))]),
    "a label first": text([["wave", *row] for row in flat(V2)]),
    "a row a joint, in frames": by_joint(lambda f, t, n, p: [f, n, *p], "frame,landmark,x,y,z"),
    "a row a joint, and nothing else": by_joint(lambda f, t, n, p: [n, *p], "name,x,y,z", V2_NAMES),
    "json with numbers as text": frames(lambda t, pose: by_name(pose, lambda p: [*map(str, p)])),
    "a row a joint, one joint after another": text([["frame", "joint", *"xyz"], *(
        [f, name, *p] for name, track in zip(V2_NAMES, V2.swapaxes(0, 1).tolist(), strict=True)
        for f, p in enumerate(track))]),
    "json of each joint's track": by_name(V2.swapaxes(0, 1).tolist()),
    "json whose frames have a position": frames(
        lambda t, pose: {"position": pose[0], "keypoint": pose}),
    "json of bare lists": V2.tolist(),
    "npy with z up": lambda file: np.save(file, (V2 - HIPS)[..., [0, 2, 1]] * [1, -1, 1]),
    "npy with visibility": lambda file: np.save(file, np.dstack([WORLD, NOISE[..., 0]])),
    "npy with an empty second person": lambda file: np.save(
        file, np.stack([V2, V2 * 0]).transpose(3, 1, 2, 0)),
}  # fmt: skip


@pytest.mark.parametrize("name", CLOCKED | UNCLOCKED)
def test_a_kind_of_file_is_read(name, read):
    assert_is_truth(read((CLOCKED | UNCLOCKED)[name]), TIMES if name in CLOCKED else AT_30_HZ)


def test_smoothed_states_are_rounded_and_an_extra_cell_shifts_nothing(read):
    states = np.full((len(TRUTH), 25), 2.0)
    states[:, 6] = 0.95
    found = read(text(flat(np.dstack([V2, states]), np.zeros(len(TRUTH)))))
    assert_is_truth(found, AT_30_HZ)
    assert found.states[0, 5:8].tolist() == [2, 1, 2]


def test_people_without_ids_are_followed_when_they_change_places(read):
    pairs = np.stack([V2, V2 + np.array([1, 0, 0])], axis=1)
    pairs[::2] = pairs[::2, ::-1]
    rows = [
        [t, *pose.ravel().tolist()] for t, two in zip(TIMES, pairs, strict=True) for pose in two
    ]
    document = frames(lambda t, two: {"time": t, "bodies": list(map(by_name, two))}, pairs)
    for found in read(text(rows)), read(document), read(text(rows), rate=20):
        assert found.times == pytest.approx(TIMES)
        assert np.ptp(found.joints[found.ids == 1, 0, 0]) < 0.1
        assert set(found.ids) == {1, 2}


def test_a_joint_that_a_frame_does_not_list_is_missing(read):
    rows = by_joint(lambda f, t, n, p: [t, n, *p], "time,joint,x,y,z", V2_NAMES).splitlines()
    document = frames(lambda t, pose: {"time": t, "bodies": [{"joints": by_name(pose)}]})
    del rows[1 + 25 + 3], document[1]["bodies"][0]["joints"]["Head"]
    for found in read("\n".join(rows)), read(document):
        assert np.argwhere(np.isnan(found.joints[..., 0])).tolist() == [[1, 3]]
    document[2]["bodies"] = []
    assert [len(frame.ids) for frame in read(document)][:4] == [1, 1, 0, 1]


REFUSED = {
    "places in a picture": [
        text(flat(PICTURE)),
        text(flat(PICTURE * [640, 480, 640])),
        text(flat(PICTURE[..., [1, 0, 2]])),  # as of a plank
    ],
    "make no body": [text(flat(NOISE[..., :3])), lambda file: np.save(file, V2[..., :2])],
    "expected a number": [re.sub(r"-([\d.]+)", r"(\1)", by_joint(lambda f, t, n, p: [t, n, *p]))],
    "several clips": [lambda file: np.save(file, np.stack([V2] * 9))],
    "several recordings": [lambda file: savemat(file, {"first": V2, "second": V2})],
    "Python objects": [lambda file: np.save(file, np.array({"joints": V2}))],
    "not three numbers": [frames(lambda t, pose: by_name(pose, lambda p: xyz(["a", "b", "c"])))],
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_read_is_refused_with_its_cause(cause, read):
    for content in REFUSED[cause]:
        with pytest.raises(InputError, match=cause):
            read(content)


def test_a_wrong_layout_is_refused_and_the_right_one_named(read):
    with pytest.raises(InputError, match=r"order of nite, but they do in that of standard"):
        read(text(TRUTH.joints.reshape(-1, 3).tolist(), " "), layout="nite")


@pytest.mark.parametrize(
    ("kind", "hint"),
    [
        ("csv", {"layout": "kinect2"}),
        ("csv", {"skeleton": "a.asf"}),
        ("csv", {"field_of_view": 60}),
        ("bvh", {"time_unit": "ms"}),
        ("kinect2-no-header-no-time", {"time_unit": "ms"}),
        ("skel", {"units": "mm"}),
        ("skel", {"rate": 15}),
    ],
)
def test_an_option_that_does_not_apply_is_refused(kind, hint, tmp_path):
    WRITERS[kind](tmp_path / "take", movement())
    with pytest.raises(InputError, match=f"--{next(iter(hint)).replace('_', '-')} does not apply"):
        read_recording(tmp_path / "take", Hints(**hint))


def test_a_files_option_is_refused_for_a_live_source():
    with pytest.raises(InputError, match="--units does not apply to simulated"):
        open_source("simulated", hints=Hints(units="mm"))


def test_an_option_for_some_of_several_files_gets_one_warning(tmp_path, caplog):
    for name in "a.skel", "b.skel":
        WRITERS["skel"](tmp_path / "wave" / name, movement())
    (tmp_path / "wave" / "c.csv").write_text(table(movement(), "kinect1", scale=1 / 0.0254))
    heights = [e.recording.joints[..., 1].max() for e in read_examples(tmp_path, Hints(units="in"))]
    assert heights == pytest.approx([heights[0]] * 3)
    assert [record.args[0] for record in caplog.records] == ["--units"]
