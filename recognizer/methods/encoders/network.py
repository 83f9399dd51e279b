"""A small causal convolutional network, pretrained on real movement, run one pose at a time.

Its input is the descriptor and its change. Each residual block normalises the hidden state, reads
it at three lags, and adds the rectified result. Weights are bytes and activations 16 bits, so
that a pose costs a few microseconds. `scripts/everyday/network.py` holds the same in PyTorch.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import (
    Bytes,
    Floats,
    Ints,
    Mask,
    Step,
    bound,
    finite_helper,
    finite_lean_kernel,
)
from recognizer.core.model import Arrays
from recognizer.methods.checks import checked
from recognizer.methods.descriptor import CHANNELS, RATE
from recognizer.methods.quantisation import Weights, product
from skeleton_drivers import InputError

TAPS = 3
CHANGE_GAIN = 4.0
"""By which the descriptor's change from pose to pose is multiplied, to be of a like size."""

LARGEST_INPUT = 8.0
EPSILON = 1e-5
UNIT = 1024
"""What an activation of 1 is, as a whole number."""

_HALF = np.float32(0.5)
_PREFIX = "network."
_WIDEST, _DEEPEST, _MOST_DILATION = 256, 16, 64  # sums must fit 32 bits, and a state stay small

Activations = NDArray[np.int16]


class State(NamedTuple):
    """One person's past. `rings` holds each block's last inputs, block after block."""

    steps: NDArray[np.int64]
    last: Floats
    rings: Activations
    hidden: Floats
    inputs: Activations
    sums: Floats


class Network(NamedTuple):
    """An `Encoder`. Its layers are the stem, the blocks and the embedding, which is its features.

    Attributes:
        stem: (hidden, 2 * CHANNELS).
        blocks: (blocks, hidden, TAPS * hidden), on the newest tap first.
        dilations: (blocks,) poses between a block's taps.
        embedding: (width, hidden).
        scales: What a weight of 1 is worth, for each row of each layer in turn.
        bias: For the same rows.
    """

    stem: Weights
    blocks: Weights
    dilations: Ints
    embedding: Weights
    scales: Floats
    bias: Floats

    @classmethod
    def restore(cls, arrays: Arrays) -> "Network":
        stem = checked(arrays, f"{_PREFIX}stem", np.int8, (None, 2 * CHANNELS))
        dilations = checked(arrays, f"{_PREFIX}dilations", np.int32, (None,), (1, _MOST_DILATION))
        hidden, depth = len(stem), len(dilations)
        if hidden > _WIDEST or depth > _DEEPEST:
            raise InputError(f"its network is wider than {_WIDEST} or deeper than {_DEEPEST}")
        blocks = checked(arrays, f"{_PREFIX}blocks", np.int8, (depth, hidden, TAPS * hidden))
        embedding = checked(arrays, f"{_PREFIX}embedding", np.int8, (None, hidden))
        rows = ((1 + depth) * hidden + len(embedding),)
        scales = checked(arrays, f"{_PREFIX}scales", np.float32, rows, (0, 1e3))
        bias = checked(arrays, f"{_PREFIX}bias", np.float32, rows)
        return cls(stem, blocks, dilations, embedding, scales, bias)

    def stored(self) -> Arrays:
        return {_PREFIX + name: array for name, array in self._asdict().items()}

    @property
    def width(self) -> int:
        return len(self.embedding)

    @property
    def delay(self) -> float:
        """It has no window to fill, but was taught to let an action's first three poses pass."""
        return 3 / RATE

    def initial_state(self) -> State:
        hidden = len(self.stem)
        return State(
            np.zeros(1, np.int64),
            np.zeros(CHANNELS, np.float32),
            np.zeros((((TAPS - 1) * self.dilations + 1).sum(), hidden), np.int16),
            np.zeros(hidden, np.float32),
            np.zeros(max(TAPS * hidden, 2 * CHANNELS), np.int16),
            np.zeros(max(hidden, self.width), np.float32),
        )

    def bind(self, descriptor: Floats, state: State, features: Bytes, skim: bool = False) -> Step:
        return bound(_step, descriptor, features, self, state, skim)

    def encode(self, descriptors: Floats, wanted: Mask, features: Bytes) -> None:
        _encode(descriptors, wanted, features, self, self.initial_state())


@finite_helper
def _whole(value: Any) -> np.int16:
    return np.int16(np.rint(UNIT * min(max(value, -LARGEST_INPUT), LARGEST_INPUT)))


@finite_helper
def _normalise(hidden: Floats, out: Activations) -> None:
    """To a root mean square of 1."""
    total = np.float32(0)
    for unit in range(len(hidden)):
        total += hidden[unit] * hidden[unit]
    scale = np.float32(UNIT / math.sqrt(total / len(hidden) + EPSILON))
    for unit in range(len(hidden)):
        out[unit] = np.int32(np.rint(hidden[unit] * scale))


@finite_helper
def _layer(
    weights: Weights, scales: Floats, bias: Floats, inputs: Activations, out: Floats
) -> None:
    product(weights, inputs, out)
    for unit in range(len(weights)):
        out[unit] = bias[unit] + scales[unit] * out[unit]


@finite_lean_kernel
def _step(
    descriptor: Floats, features: Bytes, network: Network, state: State, skim: bool | np.bool_
) -> None:
    """`features` may be empty."""
    stem, blocks, dilations, embedding, scales, bias = network
    steps, last, rings, hidden, inputs, sums = state
    step, size = steps[0], len(hidden)
    steps[0] += 1
    for channel in range(CHANNELS):
        change = descriptor[channel] - last[channel] if step else np.float32(0)
        inputs[channel] = _whole(descriptor[channel])
        inputs[CHANNELS + channel] = _whole(np.float32(CHANGE_GAIN) * change)
        last[channel] = descriptor[channel]
    _layer(stem, scales, bias, inputs, hidden)

    row, first = size, 0
    for block in range(len(blocks)):
        weights, length = blocks[block], (TAPS - 1) * dilations[block] + 1
        _normalise(hidden, rings[first + step % length])
        for tap in range(TAPS):
            held = rings[first + max(step - tap * dilations[block], 0) % length]
            into = inputs[tap * size :]
            for unit in range(size):
                into[unit] = held[unit]
        _layer(weights, scales[row:], bias[row:], inputs, sums)
        for unit in range(size):
            hidden[unit] += max(sums[unit], np.float32(0))
        row, first = row + size, first + length

    if skim:
        return
    _normalise(hidden, inputs)
    _layer(embedding, scales[row:], bias[row:], inputs, sums)
    for unit in range(len(features)):
        features[unit] = np.int32(min(max(sums[unit], np.float32(0)), np.float32(255)) + _HALF)


@finite_lean_kernel
def _encode(
    descriptors: Floats, wanted: Mask, features: Bytes, network: Network, state: State
) -> None:
    row = 0
    for index in range(len(descriptors)):
        own = features[row, : features.shape[1] * wanted[index]]
        _step(descriptors[index], own, network, state, np.bool_(False))
        row += wanted[index]
