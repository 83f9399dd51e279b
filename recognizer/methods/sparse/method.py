"""A trained `sparse` method, and one person's stream under it."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import Bytes, Floats, Ints, finite_kernel
from recognizer.core.model import Arrays
from recognizer.methods.checks import checked
from recognizer.methods.sparse import codes
from recognizer.methods.sparse.clips import HISTOGRAMS, clip_features
from recognizer.methods.sparse.codes import Encoder, State, advance, fresh_state, histograms
from recognizer.methods.sparse.posture import RATE
from skeleton_drivers import InputError

WARM_UP = 3
"""Poses before the first decision: until then the windows hold little but padding."""

CLIP_SHARPNESS = 8.0
"""Turns the least-squares scores of a clip into shares."""

_MOST_LAG = 120  # a window's counts must fit 16 bits
_MOST_FEATURES = 2**16  # a label's sum must fit 32 bits


class Classifier(NamedTuple):
    """Softmax over the labels and, last, the background.

    Attributes:
        weights: (labels + 1, features) in bytes, since reading them is what a decision costs.
        scales: (labels + 1,) what a weight of 1 is worth.
        bias: (labels + 1,).
        agility: (labels,) the weight of the newest decision in each label's running score.
    """

    weights: NDArray[np.int8]
    scales: Floats
    bias: Floats
    agility: Floats

    @classmethod
    def of(cls, weights: Floats, bias: Floats, agility: Floats) -> "Classifier":
        scales = np.abs(weights).max(axis=1) / 127 + np.float32(1e-30)
        return cls(np.rint(weights / scales[:, None]).astype(np.int8), scales, bias, agility)


class Prototypes(NamedTuple):
    """Mean histograms of each label, which stand in for its data when the model is extended."""

    window_means: Bytes
    window_labels: Ints
    clip_means: NDArray[np.float16]


@finite_kernel
def softmax(out: Floats) -> None:
    """Turns scores into shares, in place."""
    best = out[0]
    for label in range(len(out)):
        best = max(best, out[label])
    total = np.float32(0)
    for label in range(len(out)):
        out[label] = np.exp(out[label] - best)
        total += out[label]
    for label in range(len(out)):
        out[label] /= total


@finite_kernel
def _step(
    pose: Floats, encoder: Encoder, classifier: Classifier, state: State, scores: Floats
) -> bool:
    advance(pose, encoder, state)
    if state.steps[0] < WARM_UP:
        return False
    features = np.empty(classifier.weights.shape[1], np.uint8)
    histograms(encoder, state, features)
    shares = classifier.bias.copy()
    for label in range(len(shares)):
        row, total = classifier.weights[label], np.int32(0)
        for index in range(len(features)):
            total = np.int32(total + np.int32(row[index]) * np.int32(features[index]))
        shares[label] += classifier.scales[label] * total
    softmax(shares)
    for label in range(len(scores)):
        scores[label] += classifier.agility[label] * (shares[label] - scores[label])
    return True


class _Stream:
    __slots__ = ("_arguments", "_scores")

    def __init__(self, encoder: Encoder, classifier: Classifier) -> None:
        self._scores = np.zeros(len(classifier.agility), np.float32)
        self._arguments = encoder, classifier, fresh_state(encoder), self._scores

    def step(self, pose: Floats) -> Floats | None:
        return self._scores if _step(pose, *self._arguments) else None


@dataclass(frozen=True, slots=True, eq=False)
class Sparse:
    """`clip_weights` is (labels, clip features + 1), with the bias last."""

    name: ClassVar[str] = "sparse"
    rate: ClassVar[float] = RATE
    encoder: Encoder
    classifier: Classifier
    clip_weights: Floats
    prototypes: Prototypes

    def stream(self) -> _Stream:
        return _Stream(self.encoder, self.classifier)

    def classify(self, poses: Floats) -> Floats:
        features = np.append(clip_features(self.encoder, poses)[0], np.float32(1))
        shares: Floats = CLIP_SHARPNESS * (self.clip_weights @ features)
        softmax(shares)
        return shares

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        arrays = self.encoder._asdict() | self.classifier._asdict() | self.prototypes._asdict()
        return {}, arrays | {"clip_weights": self.clip_weights}


def restore(name: str, label_count: int, settings: dict[str, Any], arrays: Arrays) -> Sparse:
    encoder = _restore_encoder(arrays)
    clip_size = HISTOGRAMS * encoder.words
    means = checked(arrays, "window_means", np.uint8, (None, encoder.features))
    return Sparse(
        encoder,
        Classifier(
            checked(arrays, "weights", np.int8, (label_count + 1, encoder.features)),
            checked(arrays, "scales", np.float32, (label_count + 1,)),
            checked(arrays, "bias", np.float32, (label_count + 1,)),
            checked(arrays, "agility", np.float32, (label_count,), (0, 1)),
        ),
        checked(arrays, "clip_weights", np.float32, (label_count, clip_size + 1)),
        Prototypes(
            means,
            checked(arrays, "window_labels", np.int32, (len(means),), (0, label_count)),
            checked(arrays, "clip_means", np.float16, (None, clip_size)),
        ),
    )


def _restore_encoder(arrays: Arrays) -> Encoder:
    taps = checked(arrays, "taps", np.int32, (None,), (0, codes.ONE))
    atoms = checked(arrays, "atoms", np.float32, (None, codes.WIDTH, None))
    bounds = checked(arrays, "bounds", np.int32, (len(atoms) + 1,), (0, len(taps)))
    if (np.diff(bounds) <= 0).any() or (bounds % codes.GROUP).any():
        raise InputError(f"the array 'bounds' must rise in multiples of {codes.GROUP}")
    edges = checked(arrays, "edges", np.int32, (None,), (0, _MOST_LAG))
    if len(edges) < 2 or (np.diff(edges) <= 0).any():
        raise InputError("the array 'edges' must rise, and hold at least one window")
    projection = checked(arrays, "projection", np.float32, (len(taps), codes.WIDTH))
    encoder = Encoder(taps, bounds, projection, atoms, edges)
    if encoder.features > _MOST_FEATURES:
        raise InputError(f"it has {encoder.features} features; the limit is {_MOST_FEATURES}")
    return encoder
