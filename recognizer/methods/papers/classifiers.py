"""From a code to each label's probability."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from recognizer.core.compiled import Doubles, Floats, Ints
from recognizer.core.model import Arrays
from recognizer.methods.checks import checked
from recognizer.methods.papers.encoder import Code
from recognizer.methods.papers.galleries import Gallery
from recognizer.methods.papers.product import inner_products
from skeleton_drivers import InputError

MARGIN_ODDS = 4.0
"""Log-odds for each unit of an SVM's margin. It sets the confidence, never the label."""

_NEAREST_ODDS = 30.0  # log-odds lost by a label whose best example is twice as far as the nearest
_TINY = 1e-9


class Classifier(Protocol):
    def probabilities(self, code: Code) -> Floats: ...

    def stored(self, prefix: str) -> Arrays: ...


class Features(Protocol):
    """Turns a code into `width` numbers."""

    @property
    def width(self) -> int: ...

    def __call__(self, code: Code, /) -> Floats: ...

    def stored(self, prefix: str) -> Arrays: ...


def _softmax(logits: Doubles) -> Floats:
    odds = np.exp(logits - logits.max())
    probabilities: Floats = (odds / odds.sum()).astype(np.float32)
    return probabilities


def _firsts(sizes: Ints) -> Ints:
    firsts: Ints = sizes.cumsum() - sizes
    return firsts


def _checked_sizes(arrays: Arrays, prefix: str, labels: int, examples: int) -> Ints:
    sizes = checked(arrays, f"{prefix}.sizes", np.int32, (labels,), (1, examples))
    if sizes.sum() != examples:
        raise InputError(f"the array '{prefix}.sizes' must add up to {examples}")
    return sizes


@dataclass(frozen=True, slots=True, eq=False)
class Similarities:
    """The Gaussian kernel between a code and each of a gallery's."""

    gallery: Gallery
    gamma: float

    @classmethod
    def restore(cls, arrays: Arrays, prefix: str, gallery: Gallery) -> Self:
        return cls(gallery, checked(arrays, f"{prefix}.gamma", np.float64, (1,), (0, 1e15)).item())

    @property
    def width(self) -> int:
        return len(self.gallery)

    def at(self, distances: Doubles) -> Floats:
        return np.exp(-self.gamma * distances**self.gallery.power).astype(np.float32)

    def __call__(self, code: Code) -> Floats:
        return self.at(self.gallery.distances(code))

    def stored(self, prefix: str) -> Arrays:
        return {**self.gallery.stored(prefix), f"{prefix}.gamma": np.array([self.gamma])}


@dataclass(frozen=True, slots=True, eq=False)
class Nearest:
    """1-NN. The gallery holds `sizes[label]` examples of each label in turn."""

    gallery: Gallery
    sizes: Ints

    @classmethod
    def restore(cls, arrays: Arrays, prefix: str, gallery: Gallery, labels: int) -> Self:
        return cls(gallery, _checked_sizes(arrays, prefix, labels, len(gallery)))

    def probabilities(self, code: Code) -> Floats:
        return self.decide(self.gallery.distances(code))

    def decide(self, distances: Doubles) -> Floats:
        nearest = np.minimum.reduceat(distances, _firsts(self.sizes))
        return _softmax(-_NEAREST_ODDS * nearest / (nearest.min() + _TINY))

    def stored(self, prefix: str) -> Arrays:
        return {**self.gallery.stored(prefix), f"{prefix}.sizes": self.sizes}


@dataclass(frozen=True, slots=True, eq=False)
class Duels:
    """One-against-one SVMs. The label with most wins comes first; margins settle a tie.

    Attributes:
        sizes: As in `Nearest`.
        weights: (labels, examples) an example's weight for its own label against each other one.
        biases: (labels, labels) added to the margin of a row's label against a column's.
    """

    similarities: Similarities
    sizes: Ints
    weights: Floats
    biases: Floats

    @classmethod
    def restore(cls, arrays: Arrays, prefix: str, gallery: Gallery, labels: int) -> Self:
        return cls(
            Similarities.restore(arrays, prefix, gallery),
            _checked_sizes(arrays, prefix, labels, len(gallery)),
            checked(arrays, f"{prefix}.weights", np.float32, (labels, len(gallery))),
            checked(arrays, f"{prefix}.biases", np.float32, (labels, labels)),
        )

    def probabilities(self, code: Code) -> Floats:
        return self.decide(self.similarities.gallery.distances(code))

    def decide(self, distances: Doubles) -> Floats:
        votes = self.weights * self.similarities.at(distances)
        support = np.add.reduceat(votes, _firsts(self.sizes), axis=1, dtype=np.float64)
        margins = support.T - support + self.biases
        total = margins.sum(1)
        ranks = (margins > 0).sum(1) + total / (3 * (np.abs(total) + 1))
        winner = ranks.argmax()
        closest = np.delete(margins[winner], winner).min(initial=1).clip(0)
        return _softmax(ranks * (1 + MARGIN_ODDS * closest))

    def stored(self, prefix: str) -> Arrays:
        own = {"sizes": self.sizes, "weights": self.weights, "biases": self.biases}
        return {**self.similarities.stored(prefix), **{f"{prefix}.{k}": v for k, v in own.items()}}


@dataclass(frozen=True, slots=True, eq=False)
class Linear:
    """Log-odds that are linear in the features: `weights` is (labels, width)."""

    features: Features
    weights: Floats
    biases: Floats

    @classmethod
    def restore(cls, arrays: Arrays, prefix: str, features: Features, labels: int) -> Self:
        weights = checked(arrays, f"{prefix}.weights", np.float32, (labels, features.width))
        return cls(features, weights, checked(arrays, f"{prefix}.biases", np.float32, (labels,)))

    def probabilities(self, code: Code) -> Floats:
        products = inner_products(self.features(code)[None], self.weights)[0]
        return _softmax(products.astype(np.float64) + self.biases)

    def stored(self, prefix: str) -> Arrays:
        own = {f"{prefix}.weights": self.weights, f"{prefix}.biases": self.biases}
        return {**self.features.stored(prefix), **own}
