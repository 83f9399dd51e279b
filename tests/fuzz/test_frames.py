"""The fuzzer's check, on damaged and ill-typed frames, without the fuzzer."""

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzz.frames import PLAIN, check, seeds

VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**64 - 1)
    | st.floats()
    | st.text(max_size=3)
    | st.binary(max_size=12)
    | st.sampled_from([msgpack.ExtType(1, b"x"), msgpack.Timestamp(1), {"key": 1}]),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=6,
)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "input.skel"


@settings(max_examples=300)
@given(key=st.sampled_from([*PLAIN, "v"]), value=VALUES, depth=st.integers(0, 2))
def test_any_value_under_any_key(scratch, key, value, depth):
    for _ in range(depth):
        value = [value]
    check(msgpack.packb(PLAIN | {key: value}), scratch)


@settings(max_examples=300)
@given(seed=st.sampled_from(seeds()), offset=st.integers(0, 120), patch=st.binary(max_size=5))
def test_any_bytes_in_any_place(scratch, seed, offset, patch):
    check(seed[:offset] + patch + seed[offset + len(patch) :], scratch)
