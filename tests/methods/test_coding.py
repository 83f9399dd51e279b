from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.kernel_approximation import AdditiveChi2Sampler
from sklearn.linear_model import orthogonal_mp
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from recognizer.core.body import AT_REST, LEFT_WRIST, RIGHT_WRIST
from recognizer.methods.papers.classifiers import MARGIN_ODDS
from recognizer.methods.papers.coding import sub_volumes, unit_rows
from recognizer.methods.papers.kernel_map import MappedHistogram, kernel_map
from recognizer.methods.papers.product import inner_products
from recognizer.methods.papers.pursuit import NO_ATOM, pursue
from recognizer.methods.papers.settings import SparseOmpSettings, SparsePaperSettings
from recognizer.training.augmentation.bones import turned
from recognizer.training.methods.papers.clips import fit_clips
from recognizer.training.methods.papers.dictionary import descend, whitening
from recognizer.training.methods.papers.encoders import fit_encoder
from recognizer.training.methods.papers.mirroring import mirror_in_place
from skeleton_drivers.simulator import perform


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def normal(rng, *shape):
    return rng.standard_normal(shape, np.float32)


@pytest.fixture(scope="module")
def clips():
    return [[perform([name], seed=0, rate=15).recording.joints] for name in ("wave", "kick")]


@given(st.integers(1, 9), st.integers(1, 9), st.integers(1, 70))
def test_inner_products_equal_numpys_and_do_not_depend_on_other_rows(rows, others, size):
    rng = np.random.default_rng(size)
    left, right = normal(rng, rows, size), normal(rng, others, size)
    products = inner_products(left, right)
    assert products == pytest.approx(left @ right.T, abs=1e-4)
    assert np.array_equal(products[-1:], inner_products(left[-1:], right))


def test_sub_volumes_hold_centred_poses(rng):
    poses = normal(rng, 6, 15, 3)
    expected = [np.concatenate([p - p.mean(0) for p in poses[i : i + 4]], None) for i in range(3)]
    assert sub_volumes(poses + np.float32([1, 2, 3]), 4) == pytest.approx(
        np.array(expected), abs=1e-5
    )


def test_whitening_keeps_the_fewest_components_that_hold_the_share(rng):
    samples = normal(rng, 5000, 4) * np.float32([10, 3, 0.5, 0.1])
    white = samples @ whitening(samples, 0.99).T
    assert white.T @ white / len(white) == pytest.approx(np.eye(2), abs=1e-4)


@pytest.mark.parametrize("nonzero", [1, 5, 12])
def test_pursuit_chooses_the_atoms_that_scikit_learn_does(rng, nonzero):
    atoms, samples = unit_rows(normal(rng, 301, 20)), normal(rng, 41, 20)
    codes = orthogonal_mp(np.float64(atoms.T), np.float64(samples.T), n_nonzero_coefs=nonzero)
    expected = [np.flatnonzero(code) for code in codes.T]
    assert np.array_equal(np.sort(pursue(samples, atoms, nonzero)), expected)


def test_pursuit_stops_when_nothing_is_left(rng):
    atoms = unit_rows(normal(rng, 30, 8))
    chosen = pursue(np.float32([-2 * atoms[7], np.zeros(8)]), atoms, 2)
    assert chosen.tolist() == [[7, NO_ATOM], [NO_ATOM, NO_ATOM]]


def planted(rng):
    atoms, codes = unit_rows(normal(rng, 24, 20)), np.zeros((1500, 24), np.float32)
    for code in codes:
        code[rng.choice(24, 2, replace=False)] = rng.choice([-1, 1], 2) * rng.uniform(1, 2, 2)
    return atoms, codes @ atoms + 0.01 * normal(rng, 1500, 20)


@pytest.mark.parametrize("penalty", [0.01, 0.25, 1])
def test_the_l0_objective_never_rises(rng, penalty):
    samples, atoms = planted(rng)[1], unit_rows(normal(rng, 40, 20))
    objectives = [(samples**2).sum() / 2] + [
        ((samples - codes.T @ atoms) ** 2).sum() / 2 + penalty * np.count_nonzero(codes)
        for codes in islice(descend(samples, atoms, penalty), 30)
    ]
    assert np.diff(objectives).max() < 1e-5 * objectives[0]
    assert objectives[-1] < objectives[1] < objectives[0]
    assert np.linalg.norm(atoms, axis=1) == pytest.approx(1, abs=1e-5)


def test_a_planted_dictionary_is_recovered(rng):
    """The descent is local, so it needs spare atoms, as the 400 of a label give it."""
    truth, samples = planted(rng)
    atoms = unit_rows(normal(rng, 72, 20))
    list(islice(descend(samples, atoms, 0.3), 100))
    assert np.abs(truth @ atoms.T).max(1).min() > 0.99


def test_the_papers_penalty_leaves_the_dictionary_at_its_start(rng):
    start = unit_rows(normal(rng, 30, 20))
    atoms = start.copy()
    assert list(descend(normal(rng, 100, 20), atoms, 6500)) == []
    assert atoms == pytest.approx(start, abs=1e-6)


def test_the_penalty_from_the_data_moves_the_dictionary(clips):
    learned, idle = (
        fit_encoder(SparseOmpSettings(atoms=20, penalty=penalty), clips, np.random.default_rng(0))
        for penalty in (None, 6500)
    )
    assert np.abs(learned.stored()["atoms"] - idle.stored()["atoms"]).max() > 0.1
    assert learned.whole(clips[0][0])[:20].sum() > idle.whole(clips[0][0])[:20].sum()


def test_projection_counts_as_the_authors_folded_atoms_do(clips, rng):
    settings = SparsePaperSettings()
    encoder, poses = fit_encoder(settings, clips, rng), clips[0][0]
    folded = np.concatenate(np.float64(encoder.stored()["atoms"]) @ encoder.stored()["whitening"])
    correlations = np.abs(unit_rows(sub_volumes(poses, encoder.span)) @ unit_rows(folded).T)
    counts = encoder.whole(poses)
    assert counts.sum() > 0
    assert np.all((correlations >= settings.threshold + 1e-5).sum(0) <= counts)
    assert np.all((correlations >= settings.threshold - 1e-5).sum(0) >= counts)


@pytest.mark.parametrize("gamma", [0.01, 0.5, 1])
def test_the_kernel_map_approaches_the_exact_kernel(gamma):
    """Three terms, as the paper uses, come within a tenth of the kernel's scale."""
    values = np.geomspace(0.1, 5, 30)
    x, y = np.meshgrid(values, values)
    scale = (x * y) ** (gamma / 2)
    features = kernel_map(values, gamma)
    assert features @ features.T / scale == pytest.approx(2 * np.sqrt(x * y) / (x + y), abs=0.1)
    assert not kernel_map(np.zeros(1), gamma).any()


def test_at_gamma_one_the_kernel_map_is_scikit_learns():
    values = np.array([0, 0.01, 1, 30])
    expected = AdditiveChi2Sampler(sample_interval=0.6).fit_transform(values[:, None])
    assert kernel_map(values, 1) == pytest.approx(expected, abs=1e-6)


def test_histograms_are_mapped_in_percent():
    expected = kernel_map(np.array([75.0, 0, 25]), 0.5).ravel()
    assert MappedHistogram(3, 0.5)(np.array([6, 0, 2])) == pytest.approx(expected)


def test_clips_are_classified_by_linear_svms_one_against_the_rest(clips):
    grouped = [np.array_split(clips[0][0], 4), np.array_split(clips[1][0], 2), [clips[1][0][::-1]]]
    settings = SparsePaperSettings(atoms=30)
    encoder, ours = fit_clips(settings, grouped, 0)
    codes = [encoder.whole(clip) for own in grouped for clip in own]
    features = [ours.features(code) for code in codes]
    svms = OneVsRestClassifier(SVC(C=settings.c, kernel="linear"))
    margins = svms.fit(features, [0, 0, 0, 0, 1, 1, 2]).decision_function(features)
    expected = softmax(MARGIN_ODDS * margins, axis=1)
    assert np.array([ours.probabilities(code) for code in codes]) == pytest.approx(
        expected, abs=0.01
    )


def test_a_left_hander_is_mirrored_where_they_stand():
    def placed(wrist):
        pose = AT_REST.copy()
        pose[wrist, 1:] += 0.3
        return turned(pose[None], 0.7) + np.float32([1, 0, 3])

    assert mirror_in_place(placed(LEFT_WRIST)) == pytest.approx(placed(RIGHT_WRIST), abs=1e-5)
