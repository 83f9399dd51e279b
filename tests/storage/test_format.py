"""A model file is either refused with a reason, or safe for compiled code."""

import json
import pickle

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from recognizer.storage import MAX_MODEL_BYTES, describe, model_from_bytes, model_to_bytes
from skeleton_drivers import STANDARD, InputError
from skeleton_drivers.simulator import perform
from tests.core.scenes import events
from tests.fuzz.models import check, opened, packed, seed

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


@pytest.fixture(scope="module")
def small():
    return seed()


def refusal(data):
    with pytest.raises(InputError, match=r"^odd is not a usable model: ") as caught:
        model_from_bytes(data, "odd")
    return str(caught.value)


def test_a_model_comes_back_as_it_was(everyday):
    data = model_to_bytes(everyday)
    copy = model_from_bytes(data, everyday.name)
    recording = perform(["wave", "kick"], seed=1).recording
    assert events(copy, recording, decisions=True) == events(everyday, recording, decisions=True)
    assert copy.classify(recording) == everyday.classify(recording)
    assert model_to_bytes(copy) == data


def test_a_file_describes_itself(everyday):
    description, _ = opened(model_to_bytes(everyday))
    assert isinstance(description.pop("checksum"), int)
    assert describe(everyday) == {"name": "everyday", **description}
    assert (description["format"], description["method"]) == (1, "hybrid")
    assert description["joints"] == list(STANDARD.joints)
    assert description["rate"] == everyday.method.rate
    assert len(description["thresholds"]) == len(description["labels"])


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "safetensors"),
        (b"time,head_x\n0,1\n", "safetensors"),
        (pickle.dumps({"weights": 1}), "safetensors"),
        (safetensors.numpy.save({"a": np.zeros(1)}), "not made by skeleton-recognizer"),
        (safetensors.numpy.save({}, {"skeleton-recognizer": "{"}), "JSON"),
        (safetensors.numpy.save({}, {"skeleton-recognizer": "[" * 100_000}), "JSON"),
    ],
    ids=["empty", "table", "pickle", "foreign", "broken", "nested"],
)
def test_other_files_are_refused(data, reason):
    assert reason in refusal(data)


@pytest.mark.parametrize(
    "entry",
    [
        '"dtype": "BF16", "shape": [2]',
        '"dtype": "F8_E4M3", "shape": [4]',
        f'"dtype": "F32", "shape": {[1] * 100}',
        '"dtype": "F32", "shape": [1], "more": ' + "[" * 5000 + "]" * 5000,
        '"dtype": "F32", "shape": [1], "more": ' + "9" * 5000,
    ],
    ids=["bfloat", "float8", "axes", "nested", "digits"],
)
def test_odd_headers_are_refused(entry):
    header = f'{{"a": {{{entry}, "data_offsets": [0, 4]}}}}'.encode()
    assert refusal(len(header).to_bytes(8, "little") + header + bytes(4))


@settings(max_examples=10)
@given(st.floats(0.1, 0.99))
def test_a_file_with_some_weights_zeroed_is_refused(everyday, place):
    data = bytearray(model_to_bytes(everyday))
    at = int(place * len(data))
    assume(any(data[at : at + 1000]))
    data[at : at + 1000] = bytes(1000)
    assert refusal(bytes(data))


def test_a_file_that_is_cut_off_or_too_large_is_refused(small):
    for length in 4, 8, 100, len(small) // 2, len(small) - 1:
        assert "safetensors" in refusal(small[:length])
    assert "larger than 256 MB" in refusal(bytes(MAX_MODEL_BYTES + 1))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"format": 2, "labels": None}, "upgrade"),
        ({"method": "os"}, "no method 'os'"),
        ({"labels": []}, "labels"),
        ({"labels": ["a", "a"]}, "must differ"),
        ({"labels": ["a", "b/c"]}, "'b/c'"),
        ({"labels": ["a", "\x1b[2J"]}, "control character"),
        ({"labels": ["a", "b", "c"], "thresholds": [0.5] * 3}, "shape"),
        ({"labels": [*map(str, range(257))]}, "256"),
        ({"thresholds": [0.5]}, "one threshold each"),
        ({"thresholds": [0.5, 0]}, "thresholds.1"),
        ({"thresholds": [0.5, np.nan]}, "thresholds.1"),
        ({"joints": STANDARD.joints[::-1]}, "joints must be"),
        ({"exclusive": [["wave"], ["wave"]]}, "none twice"),
        ({"exclusive": [["a"]]}, "its own labels"),
        ({"rate": 1e9}, "rate"),
        ({"about": {"loss": [np.nan]}}, "about"),
        ({"about": {"note": "\ud800"}}, "JSON"),
    ],
    ids=lambda value: json.dumps(value)[:40],
)
def test_a_wrong_description_is_refused(small, change, reason):
    description, arrays = opened(small)
    assert reason in refusal(packed(description | change, arrays))


def test_each_array_must_be_there_with_its_type_axes_and_sane_numbers(small):
    description, arrays = opened(small)
    assert check(packed(description, arrays))
    for name, array in arrays.items():
        assert name in refusal(packed(description, {k: v for k, v in arrays.items() if k != name}))
        wrong = [array.astype(np.complex64), array[None], array[:0], array.flat[0]]
        indices = [-1, 2**31 - 1] if array.dtype == np.int32 else []
        for value in [np.nan, np.inf] if array.dtype.kind == "f" else indices:
            wrong.append(array.copy())
            wrong[-1].flat[-1] = value
        for each in wrong:
            assert refusal(packed(description, arrays | {name: each}))


@settings(max_examples=200)
@given(st.data())
def test_any_array_of_any_length_or_with_any_number(small, drawn):
    description, arrays = opened(small)
    name = drawn.draw(st.sampled_from(sorted(arrays)))
    axis = drawn.draw(st.integers(0, arrays[name].ndim - 1))
    length = max(arrays[name].shape[axis] + drawn.draw(st.sampled_from([0, 0, -4, -1, 1, 4])), 1)
    array = arrays[name].take(np.arange(length), axis, mode="wrap")
    value = drawn.draw(st.integers(-2, 2000) | st.sampled_from([1e9, -1e9, 1e-45]))
    with np.errstate(over="ignore"):
        array.flat[drawn.draw(st.slices(array.size))] = np.array(value).astype(array.dtype)
    check(packed(description, arrays | {name: array}))


@settings(max_examples=200)
@given(st.data(), VALUES)
def test_any_value_under_any_key(small, drawn, value):
    description, arrays = opened(small)
    key = drawn.draw(st.sampled_from(sorted(description)))
    check(packed(description | {key: value}, arrays))


@settings(max_examples=200)
@given(st.integers(0, 1500), st.binary(min_size=1, max_size=4))
def test_any_bytes_in_the_header(small, offset, patch):
    check(small[:offset] + patch + small[offset + len(patch) :])
