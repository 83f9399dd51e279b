"""Encoders turn each pose's descriptor into features. Any number of them can feed one head."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

import numpy as np

from recognizer.core.compiled import Bytes, Floats, Mask, Step
from recognizer.core.model import Arrays
from recognizer.methods.descriptor import descriptors_of


class Encoder(Protocol):
    """Causal: the features of a pose depend on no later one. They are bytes, for speed."""

    @property
    def width(self) -> int:
        """How many features it gives."""

    @property
    def delay(self) -> float:
        """Seconds by which its features trail the movement."""

    def initial_state(self) -> Any:
        """For a new person, who is taken to have held still until their first pose."""

    def bind(self, descriptor: Floats, state: Any, features: Bytes, skim: bool = False) -> Step:
        """One person's step: it reads `descriptor`, moves `state` on, and writes `features`.

        To `skim` is to save what work it can, and to write no features.
        """

    def encode(self, descriptors: Floats, wanted: Mask, features: Bytes) -> None:
        """Steps through a whole sequence, and writes a row of `features` for each `wanted` pose."""

    def stored(self) -> Arrays:
        """Its weights, under names that no other encoder or head uses."""


def columns_of(encoders: Sequence[Encoder]) -> list[slice]:
    """Where each encoder's features lie among those of all."""
    ends = np.cumsum([encoder.width for encoder in encoders]).tolist()
    return [slice(end - encoder.width, end) for encoder, end in zip(encoders, ends, strict=True)]


def encode_all(
    encoders: Sequence[Encoder], sequences: Sequence[Floats], wanted: Sequence[Mask]
) -> Bytes:
    """(wanted poses, features): what a stream sees at those poses of each sequence."""
    firsts, columns = np.cumsum([0, *(mask.sum() for mask in wanted)]), columns_of(encoders)
    features = np.empty((firsts[-1], columns[-1].stop), np.uint8)

    def encode(index: int) -> None:
        descriptors = descriptors_of(sequences[index])
        for encoder, own in zip(encoders, columns, strict=True):
            rows = np.empty((firsts[index + 1] - firsts[index], encoder.width), np.uint8)
            encoder.encode(descriptors, wanted[index], rows)
            features[firsts[index] : firsts[index + 1], own] = rows

    with ThreadPoolExecutor() as pool:
        list(pool.map(encode, range(len(sequences))))
    return features
