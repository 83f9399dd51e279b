"""Learns each patch's whitening and atoms."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from recognizer.core.compiled import Floats, Ints, Mask, aligned, finite_kernel
from recognizer.methods import descriptor
from recognizer.methods.encoders.sparse_codes import (
    GROUP,
    ONE,
    ROW,
    WHITENED,
    SparseCodes,
    push_history,
)
from recognizer.training.augmentation.bones import lengths
from recognizer.training.augmentation.streams import TrainingStreams
from recognizer.training.clustering import k_means
from recognizer.training.methods.pipeline.settings import DICTIONARY

_LEFT_WRIST = range(descriptor.LEFT_ARM + descriptor.WRIST, descriptor.RIGHT_ARM)
_RIGHT_WRIST = range(descriptor.RIGHT_ARM + descriptor.WRIST, descriptor.HANDS)
_PARTS = {
    "left arm": [*range(descriptor.LEFT_ARM, descriptor.RIGHT_ARM)],
    "right arm": [*range(descriptor.RIGHT_ARM, descriptor.HANDS)],
    "hands": [*_LEFT_WRIST, *_RIGHT_WRIST, *range(descriptor.HANDS, descriptor.LEFT_LEG)],
    "legs": [*range(descriptor.LEFT_LEG, descriptor.TRUNK)],
    "trunk": [*range(descriptor.TRUNK, descriptor.SEEN_FACING)],
    "all": [*_LEFT_WRIST[:3], *_RIGHT_WRIST[:3], *range(descriptor.LEFT_LEG, descriptor.COURSE)],
    "body as seen": [*range(descriptor.SEEN_FACING, descriptor.CHANNELS)],
}
# Poses in a patch, the stride between them, and whether only their movement counts.
_SHAPES = (1, 1, False), (4, 1, True), (4, 2, False), (6, 2, True)
PATCHES_A_PART = len(_SHAPES)


@finite_kernel
def _histories(descriptors: Floats, wanted: Mask, out: Floats) -> None:
    history, row = np.ones(ONE + 1, np.float32), 0
    for index in range(len(descriptors)):
        push_history(descriptors[index], index == 0, history)
        if wanted[index]:
            for place in range(len(history)):
                out[row, place] = history[place]
            row += 1


def fit_codes(streams: TrainingStreams, atoms: int, rng: np.random.Generator) -> SparseCodes:
    drawn = streams.sample(DICTIONARY.samples / streams.sample_weights.sum(), rng)
    histories = np.empty((sum(mask.sum() for mask in drawn), ONE + 1), np.float32)
    row = 0
    for poses, mask in zip(streams.poses, drawn, strict=True):
        _histories(descriptor.descriptors_of(poses), mask, histories[row:])
        row += mask.sum()

    kinds = [(channels, *shape) for channels in _PARTS.values() for shape in _SHAPES]
    with ThreadPoolExecutor() as pool:
        learned = pool.map(
            lambda kind, own: _fit_patch(histories, atoms, own, *kind),
            kinds,
            rng.spawn(len(kinds)),
        )
        taps, projections, dictionaries = zip(*learned, strict=True)
    return SparseCodes(
        np.concatenate(taps),
        np.cumsum([0, *map(len, taps)], dtype=np.int32),
        aligned(np.concatenate(projections)),
        aligned(np.stack(dictionaries)),
        np.array(DICTIONARY.window_edges, np.int32),
    )


def _fit_patch(
    histories: Floats,
    atoms: int,
    rng: np.random.Generator,
    channels: list[int],
    count: int,
    stride: int,
    movement_only: bool,
) -> tuple[Ints, Floats, Floats]:
    smoothed = descriptor.CHANNELS if stride > 1 else 0
    taps = (np.arange(count)[:, None] * stride * ROW + smoothed + channels).ravel()
    centring = np.eye(len(taps), dtype=np.float32)
    if movement_only:
        centring -= np.tile(np.eye(len(channels), dtype=np.float32), (count, count)) / count
    patches = histories[:, taps] @ centring
    mean = np.zeros(len(taps), np.float32) if movement_only else patches.mean(axis=0)
    patches -= mean

    variances, axes = np.linalg.eigh(patches.T @ patches / len(patches))
    variances, axes = variances[:-WHITENED:-1].clip(1e-9), axes[:, :-WHITENED:-1]
    gains = (variances + 1e-3 * variances[0]) ** -DICTIONARY.whitening
    whitening = axes * gains / np.sqrt((variances * gains**2).sum())

    size = (len(taps) // GROUP + 1) * GROUP
    projection = np.zeros((size, WHITENED), np.float32)
    projection[: len(taps), : len(gains)] = centring @ whitening
    projection[-1, : len(gains)] = -mean @ whitening
    projection[-1, -1] = DICTIONARY.floor
    taps = np.pad(taps, (0, size - len(taps)), constant_values=ONE).astype(np.int32)
    return taps, projection, _spherical_means(histories[:, taps] @ projection, atoms, rng).T


def _spherical_means(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    points = points / lengths(points)
    movement = 1.001 - points[:, -1].astype(np.float64) ** 2  # rest needs few atoms
    atoms = points[rng.choice(len(points), count, len(points) < count, movement / movement.sum())]
    for _ in range(DICTIONARY.rounds):
        atoms = k_means(points, atoms, 1)[0]
        atoms /= lengths(atoms)
    return atoms
