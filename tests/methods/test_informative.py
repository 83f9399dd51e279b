import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation
from sklearn.metrics.pairwise import additive_chi2_kernel
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from recognizer.core import body
from recognizer.methods.papers import informative
from recognizer.methods.papers.angles import ANGLES, joint_angles
from recognizer.methods.papers.classifiers import Nearest
from recognizer.methods.papers.galleries import gallery_of
from recognizer.methods.papers.settings import HmijSettings, HmwSettings, SmijSettings
from recognizer.training.methods.papers.clips import fit_duels
from recognizer.training.methods.papers.clustering import k_medoids, mean_words

ELBOW, KNEE = ANGLES.index("right elbow"), ANGLES.index("left knee")


def bent(elbow, knee):
    """Poses in which the right elbow and the left knee are that many radians from straight."""
    poses = np.repeat(body.AT_REST[None], len(elbow), 0)
    for joint, bend in (body.RIGHT_ELBOW, elbow), (body.LEFT_KNEE, knee):
        limb = poses[0, joint] - poses[0, joint - 1]
        forward = np.array([0, 0, -np.linalg.norm(limb)])
        poses[:, joint + 1] = poses[:, joint] + np.outer(np.cos(bend), limb)
        poses[:, joint + 1] += np.outer(np.sin(bend), forward)
    return poses


@pytest.fixture
def elbow_then_knee():
    ramp = np.linspace(0, 1, 20)
    return bent(np.r_[ramp, 1 + ramp / 10], np.r_[ramp / 10, 0.1 + ramp])


def test_angles_do_not_depend_on_place_heading_or_size():
    poses = bent([0, 1, 2], [0.5, 0, 3])
    moved = np.float32(1.3 * poses @ Rotation.from_rotvec([1, 2, 3]).as_matrix() + 2)
    assert np.pi - joint_angles(poses)[:, ELBOW] == pytest.approx([0, 1, 2], abs=1e-4)
    assert np.pi - joint_angles(poses)[:, KNEE] == pytest.approx([0.5, 0, 3], abs=1e-4)
    assert joint_angles(moved) == pytest.approx(joint_angles(poses), abs=1e-4)


@pytest.mark.parametrize(
    ("measure", "expected"),
    [("variance", 0.025), ("deviation", 0.025**0.5), ("mean", np.pi - 0.2), ("velocity", 0.3)],
)
def test_measures(measure, expected):
    encoder = informative.Segments(HmijSettings(rate=100, segment=0.04, measure=measure))
    measures = encoder.whole(bent([0, 0.1, 0.4, 0.3], np.zeros(4)))
    assert measures[:, ELBOW] == pytest.approx([expected], abs=1e-5)


@pytest.mark.parametrize(
    ("settings", "count"), [({}, 8), ({"segments": 2}, 2), ({"segments": 50}, 50)]
)
def test_smij_and_hmij_under_both_segmentations(elbow_then_knee, settings, count):
    settings = HmijSettings(top=2, **settings)
    ranks = informative.RankedAngles(settings).whole(elbow_then_knee)
    assert ranks.tolist() == [[ELBOW, KNEE]] * (count // 2) + [[KNEE, ELBOW]] * (count // 2)
    counts = informative.RankCounts(settings).whole(elbow_then_knee).reshape(2, -1)
    assert counts[:, [ELBOW, KNEE]].tolist() == [[count // 2] * 2] * 2
    assert counts.sum() == 2 * count


def test_hmw_counts_the_nearest_words(elbow_then_knee):
    measures = informative.Segments(HmwSettings()).whole(elbow_then_knee)
    words = np.float32([measures[-1], np.ones(len(ANGLES)), measures[0]])
    assert informative.WordCounts(HmwSettings(), words).whole(elbow_then_knee[:30]).tolist() == [
        2,
        0,
        4,
    ]


@pytest.mark.parametrize(
    ("way", "digits"), [((1, 0, 0), "211"), ((-1, 0.1, 0), "011"), ((0, 1, -1), "120")]
)
def test_the_extension_names_the_joint_and_its_direction(way, digits):
    poses = body.AT_REST + np.linspace(0, 2, 6, dtype=np.float32)[:, None, None]
    poses[:, body.LEFT_WRIST] += np.outer(np.linspace(0, 0.2, 6), way)
    symbol = informative.RankedMoves(SmijSettings()).whole(poses)[0, 0]
    place = informative.MOVING.index(body.LEFT_WRIST)
    assert divmod(symbol, informative.DIRECTIONS) == (place, int(digits, 3))


@pytest.mark.parametrize("cluster", [mean_words, k_medoids])
def test_clusters_are_found(cluster):
    centres = np.float32([[0, 0], [9, 0], [0, 9]])
    groups = centres[:, None] + np.random.default_rng(0).standard_normal((3, 40, 2), np.float32)
    medoids = [group[cdist(group, group).sum(1).argmin()] for group in groups]
    expected = groups.mean(1) if cluster is mean_words else medoids
    assert cdist(expected, cluster(np.concatenate(groups), 3, 0)).min(1) == pytest.approx(
        0, abs=1e-5
    )


@pytest.mark.parametrize("sizes", [[9, 14], [8, 15, 11, 6]])
def test_classifiers_agree_with_scikit_learn(sizes):
    rng, settings, sizes = np.random.default_rng(0), HmwSettings(c=3), np.int32(sizes)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    known = rng.integers(9, size=(len(labels), 6)) + 4 * np.eye(6, dtype=int)[labels]
    asked = rng.integers(13, size=(100, 6))
    gallery = gallery_of(settings, known)
    within, across = (
        -additive_chi2_kernel(codes / codes.sum(1)[:, None], known / known.sum(1)[:, None]) / 2
        for codes in (known, asked)
    )
    assert [gallery.distances(code) for code in asked] == pytest.approx(across, abs=1e-6)

    gamma = 1 / within[np.triu_indices(len(known), 1)].mean()
    svm = SVC(C=3, kernel="precomputed", break_ties=True).fit(np.exp(-gamma * within), labels)
    neighbour = KNeighborsClassifier(1, metric="precomputed").fit(within, labels)
    for ours, expected in (
        (fit_duels(settings, gallery, sizes, within), svm.predict(np.exp(-gamma * across))),
        (Nearest(gallery, sizes), neighbour.predict(across)),
    ):
        assert [ours.probabilities(code).argmax() for code in asked] == expected.tolist()
