"""What every encoder must do."""

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognizer.methods.descriptor import RATE, descriptors_of
from recognizer.methods.encoders import encode_all
from recognizer.methods.encoders.sparse_codes import FULL, LAGS
from recognizer.methods.quantisation import dot, product
from recognizer.training.sequences import sequences_of
from skeleton_drivers.simulator import perform


@pytest.fixture(params=["codes", "network"])
def encoder(request, everyday):
    return getattr(everyday.method, request.param)


@pytest.fixture(scope="module")
def poses():
    return sequences_of([perform(["wave", "bend"], seed=3)], RATE)[0].poses


def everything(encoder, poses):
    return encode_all([encoder], [poses], [np.ones(len(poses), bool)])


def test_pose_by_pose_equals_the_whole_sequence_and_people_share_no_state(encoder, poses):
    state, other = encoder.initial_state(), encoder.initial_state()
    rows, spare = np.zeros((len(poses), encoder.width), np.uint8), np.zeros(encoder.width, np.uint8)
    for descriptor, row in zip(descriptors_of(poses), rows, strict=True):
        encoder.bind(descriptor, state, row)()
        encoder.bind(-descriptor, other, spare)()
    assert len(np.unique(rows, axis=0)) > len(poses) / 2
    assert np.array_equal(rows, everything(encoder, poses))


def test_features_depend_on_no_later_pose_nor_on_which_are_wanted(encoder, poses):
    wanted, whole = np.arange(len(poses)) % 3 == 1, everything(encoder, poses)
    assert np.array_equal(everything(encoder, poses[:40]), whole[:40])
    assert np.array_equal(encode_all([encoder], [poses], [wanted]), whole[wanted])


@pytest.mark.parametrize("atoms", [37, 128])
def test_a_code_shares_a_patch_among_its_nearest_atoms(everyday, poses, atoms):
    whole = everyday.method.codes
    encoder = whole._replace(atoms=whole.atoms[:, :, :atoms].copy())
    state, recent = encoder.initial_state(), descriptors_of(poses)[:30]
    for descriptor in recent:
        row = encoder.bind(descriptor, state, np.zeros(0, np.uint8))()
    lags = np.hstack([recent[1:], (recent[1:] + recent[:-1]) / 2])[::-1][:LAGS]
    weighted = np.append(lags, 1)[encoder.taps, None] * encoder.projection
    whitened = np.add.reduceat(weighted, encoder.bounds[:-1])
    similarity = np.einsum("pw,pwa->pa", whitened, encoder.atoms)
    best, mean = similarity.max(axis=1, keepdims=True), similarity.mean(axis=1, keepdims=True)
    kept = np.maximum(similarity - (best - 0.2 * (best - mean)), 0)
    expected = FULL * kept / kept.sum(axis=1, keepdims=True)
    assert np.abs(state.codes[row] - expected.ravel()).max() < 0.55


@numba.njit
def multiply(weights, words, bytes_, out):
    product(weights, words, out)
    return [dot(weights[row], bytes_) for row in range(len(weights))]


@given(st.integers(1, 9), st.integers(1, 800))
def test_products_of_bytes_are_exact(rows, columns):
    rng, out = np.random.default_rng(columns), np.zeros(rows, np.float32)
    weights = rng.integers(-128, 128, (rows, columns), np.int8)
    words = rng.integers(-(2**14), 2**14, columns + 3, np.int16)
    bytes_ = rng.integers(0, 256, columns + 3, np.uint8)
    assert multiply(weights, words, bytes_, out) == [*weights @ bytes_[:columns].astype(int)]
    assert np.array_equal(out, np.float32(weights @ words[:columns].astype(int)))
