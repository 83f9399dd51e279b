import msgpack
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from skeleton_drivers import LAYOUTS, STANDARD, Frame, InputError, Layout
from skeleton_drivers.wire import MAX_FRAME_BYTES, decode_frame, encode_frame
from tests.drivers.support import content, frame_at

PLAIN = {"time": 1, "layout": ["head", "neck"], "ids": [4], "joints": [[[0, 1.5, 2], [0, 1, 2]]]}


def decode(**changes):
    return decode_frame(msgpack.packb(PLAIN | changes))


@st.composite
def frames(draw):
    layout = draw(st.sampled_from([*LAYOUTS.values(), Layout("mine", ("head", "尾"))]))
    ids = tuple(draw(st.lists(st.integers(0, 2**64 - 1), max_size=6, unique=True)))
    shape = len(ids), len(layout.joints)
    states = draw(st.none() | arrays(np.uint8, shape, elements=st.integers(0, 2)))
    time = draw(st.floats(allow_nan=False, allow_infinity=False))
    return Frame(time, layout, ids, draw(arrays(np.float32, (*shape, 3))), states=states)


@given(frames())
def test_a_frame_comes_back_bit_for_bit(frame):
    assert content(decode_frame(encode_frame(frame))) == content(frame)


def test_neighbouring_ids_above_2_to_the_53_stay_apart():
    ids = (72057594037928001, 72057594037928002)
    assert decode_frame(encode_frame(frame_at(0, ids))).ids == ids


def test_plain_lists_need_no_version_and_may_leave_a_coordinate_out():
    frame = decode(joints=[[[0, 1.5, 2], [None] * 3]], states=[[2, 0]], camera="ignored")
    assert (frame.time, frame.ids, frame.layout.joints) == (1.0, (4,), ("head", "neck"))
    np.testing.assert_array_equal(frame.joints, [[[0, 1.5, 2], [np.nan] * 3]])
    assert frame.states.tolist() == [[2, 0]]


@pytest.mark.parametrize("nothing", [[], b""])
def test_an_empty_room(nothing):
    frame = decode(layout="standard", ids=[], joints=nothing, states=nothing)
    assert frame.layout is STANDARD
    assert frame.joints.shape == (0, 15, 3)


def test_a_known_name_on_other_joints_does_not_change_their_order():
    frame = frame_at(0, layout=Layout("standard", STANDARD.joints[::-1]))
    assert decode_frame(encode_frame(frame)).layout.joints == STANDARD.joints[::-1]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"v": 2}, "'v' must be 1, not 2"),
        ({"time": "noon"}, "'time' must be a number of seconds, not 'noon'"),
        ({"time": float("nan")}, "time must be a number"),
        ({"ids": 4}, "'ids' must be a list"),
        ({"ids": list(range(65))}, "at most 64 bodies"),
        ({"ids": [-1]}, "whole numbers"),
        ({"ids": [4.0]}, "whole numbers"),
        ({"ids": [4, 4], "joints": PLAIN["joints"] * 2}, "share an id"),
        ({"layout": "kinect3"}, "one of standard, kinect1, .* not 'kinect3'"),
        ({"layout": {"head": 0}}, "'layout' must be"),
        ({"layout": ["head", 2]}, "'layout' must be"),
        ({"layout": ["head", "head"]}, "named twice"),
        ({"layout": [str(joint) for joint in range(257)]}, "1 to 256 joints"),
        ({"joints": b"\0" * 48}, r"shape \(1, 2, 3\), or 24 bytes, not 48 bytes"),
        ({"joints": PLAIN["joints"][0]}, r"shape \(1, 2, 3\)"),
        ({"joints": [[[0, 1, 2], [0, 1]]]}, "'joints' must be"),
        ({"joints": [[[0, 1, 2], [0, 1, "far"]]]}, "'joints' must be"),
        ({"states": b"\2\3"}, "0, 1 or 2"),
        ({"states": [[0.5, 1]]}, "0, 1 or 2"),
        ({"note": [0] * 4097}, "lists of at most 4096 items"),
        ({"note": "x" * MAX_FRAME_BYTES}, "at most 262144 bytes"),
    ],
)
def test_a_refusal_names_the_key_and_what_was_expected(changes, message):
    with pytest.raises(InputError, match=message):
        decode(**changes)


@pytest.mark.parametrize("key", PLAIN)
def test_a_missing_key_is_named(key):
    with pytest.raises(InputError, match=f"'{key}' is missing"):
        decode_frame(msgpack.packb({name: PLAIN[name] for name in PLAIN if name != key}))


@pytest.mark.parametrize("data", [b"", b'{"time": 1}', b"\x91" * 5000, b"\xdd\xff\xff\xff\xff"])
def test_other_bytes_are_no_frame(data):
    with pytest.raises(InputError, match="one msgpack map"):
        decode_frame(data)
