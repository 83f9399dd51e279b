"""Learns each view's whitening and atoms."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import Floats, Ints, finite_kernel
from recognizer.methods.sparse import posture
from recognizer.methods.sparse.codes import GROUP, ONE, ROW, WIDTH, Encoder, remember
from recognizer.training.bones import lengths
from recognizer.training.methods.sparse.material import Material

_LEFT_WRIST = range(posture.LEFT_ARM + posture.WRIST, posture.RIGHT_ARM)
_RIGHT_WRIST = range(posture.RIGHT_ARM + posture.WRIST, posture.HANDS)
_PARTS = {
    "left arm": [*range(posture.LEFT_ARM, posture.RIGHT_ARM)],
    "right arm": [*range(posture.RIGHT_ARM, posture.HANDS)],
    "hands": [*_LEFT_WRIST, *_RIGHT_WRIST, *range(posture.HANDS, posture.LEFT_LEG)],
    "legs": [*range(posture.LEFT_LEG, posture.TRUNK)],
    "trunk": [*range(posture.TRUNK, posture.SEEN_FACING)],
    "all": [*_LEFT_WRIST[:3], *_RIGHT_WRIST[:3], *range(posture.LEFT_LEG, posture.COURSE)],
    "body as seen": [*range(posture.SEEN_FACING, posture.CHANNELS)],
}
# Poses in a patch, the stride between them, and whether only their movement counts.
_PATCHES = (1, 1, False), (4, 1, True), (4, 2, False), (6, 2, True)
VIEWS_A_PART = len(_PATCHES)
_EDGES = 0, 3, 12, 45

_SAMPLES = 3000
_WHITENING = 0.35  # 0.5 would be full whitening, which makes noise as loud as movement
_FAINT = 0.4  # of a typical patch: a constant beside each, so that small movements stay small
_ROUNDS = 4


@finite_kernel
def _histories(poses: Floats, wanted: NDArray[np.bool_], out: Floats) -> None:
    memory, history, row = np.zeros(posture.MEMORY), np.ones(ONE + 1, np.float32), 0
    for index in range(len(poses)):
        remember(poses[index], index == 0, memory, history)
        if wanted[index]:
            for place in range(len(history)):
                out[row, place] = history[place]
            row += 1


def learn_encoder(material: Material, atoms: int, rng: np.random.Generator) -> Encoder:
    drawn = material.draw(_SAMPLES / material.interest.sum(), rng)
    histories = np.empty((sum(mask.sum() for mask in drawn), ONE + 1), np.float32)
    row = 0
    for poses, mask in zip(material.runs, drawn, strict=True):
        _histories(poses, mask, histories[row:])
        row += mask.sum()

    views = [(channels, *patch) for channels in _PARTS.values() for patch in _PATCHES]
    with ThreadPoolExecutor() as pool:
        learned = pool.map(
            lambda view, own: _learn_view(histories, atoms, own, *view),
            views,
            rng.spawn(len(views)),
        )
        taps, projections, dictionaries = zip(*learned, strict=True)
    return Encoder(
        np.concatenate(taps),
        np.cumsum([0, *map(len, taps)], dtype=np.int32),
        np.concatenate(projections),
        np.ascontiguousarray(np.stack(dictionaries)),
        np.array(_EDGES, np.int32),
    )


def _learn_view(
    histories: Floats,
    atoms: int,
    rng: np.random.Generator,
    channels: list[int],
    count: int,
    stride: int,
    movement_only: bool,
) -> tuple[Ints, Floats, Floats]:
    smoothed = posture.CHANNELS if stride > 1 else 0
    taps = (np.arange(count)[:, None] * stride * ROW + smoothed + channels).ravel()
    centring = np.eye(len(taps), dtype=np.float32)
    if movement_only:
        centring -= np.tile(np.eye(len(channels), dtype=np.float32), (count, count)) / count
    patches = histories[:, taps] @ centring
    mean = np.zeros(len(taps), np.float32) if movement_only else patches.mean(axis=0)
    patches -= mean

    variances, axes = np.linalg.eigh(patches.T @ patches / len(patches))
    variances, axes = variances[:-WIDTH:-1].clip(1e-9), axes[:, :-WIDTH:-1]
    gains = (variances + 1e-3 * variances[0]) ** -_WHITENING
    whitening = axes * gains / np.sqrt((variances * gains**2).sum())

    size = (len(taps) // GROUP + 1) * GROUP
    projection = np.zeros((size, WIDTH), np.float32)
    projection[: len(taps), : len(gains)] = centring @ whitening
    projection[-1, : len(gains)] = -mean @ whitening
    projection[-1, -1] = _FAINT
    taps = np.pad(taps, (0, size - len(taps)), constant_values=ONE).astype(np.int32)
    return taps, projection, _spherical_means(histories[:, taps] @ projection, atoms, rng).T


def _spherical_means(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    points = points / lengths(points)
    boldness = 1.001 - points[:, -1].astype(np.float64) ** 2  # rest needs few atoms
    atoms = points[rng.choice(len(points), count, len(points) < count, boldness / boldness.sum())]
    for _ in range(_ROUNDS):
        members = np.zeros((count, len(points)), np.float32)
        members[(points @ atoms.T).argmax(axis=1), np.arange(len(points))] = 1
        atoms = atoms / 2 + members @ points
        atoms /= lengths(atoms)
    return atoms
