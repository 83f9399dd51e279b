"""One person's sliding window."""

from collections import deque

import numpy as np

from recognizer.core.body import JOINT_COUNT
from recognizer.core.compiled import Floats, kernel
from recognizer.methods.papers.encoder import Code, Encoder

_BETWEEN_DECISIONS = 0.08  # seconds


@kernel
def widest_sweep(poses: Floats) -> float:
    """The farthest that any joint of (n, 15, 3) poses goes along any axis, in metres."""
    widest = 0.0
    for joint in range(JOINT_COUNT):
        for axis in range(3):
            widest = max(widest, poses[:, joint, axis].max() - poses[:, joint, axis].min())
    return widest


class Window:
    """The code of the last `seconds`. Poses are encoded once, in a block for each decision.

    Attributes:
        stride: Poses from one decision to the next.
        length: Poses under a full window.
        shortest: Poses under the first window that is decided on, which is half full.
    """

    def __init__(self, encoder: Encoder, rate: float, seconds: float) -> None:
        self._encoder = encoder
        self._overlap = encoder.span - encoder.hop
        self.stride = encoder.hop * max(round(_BETWEEN_DECISIONS * rate / encoder.hop), 1)
        self._most = max(round((seconds * rate - self._overlap) / self.stride), 1)
        self.length = self._overlap + self._most * self.stride
        self.shortest = self._overlap + (self._most + 1) // 2 * self.stride
        self._poses = np.empty((self.length, JOINT_COUNT, 3), np.float32)
        self._newest = self._poses[-self._overlap - self.stride :]
        self._filled = self._seen = 0
        self._blocks: deque[Code] = deque()
        self._total: Code = np.zeros(encoder.width, np.int32)

    def push(self, pose: Floats) -> bool:
        """Takes the next pose. Returns whether it is time to decide."""
        if self._filled == len(self._newest):
            self._poses[: -self.stride] = self._poses[self.stride :]
            self._filled = self._overlap
        self._newest[self._filled] = pose
        self._filled += 1
        self._seen += 1
        if self._filled < len(self._newest):
            return False
        self._blocks.append(self._encoder.encode(self._newest))
        oldest = self._blocks.popleft() if len(self._blocks) > self._most else 0
        if self._encoder.counts:
            self._total = self._total + self._blocks[-1] - oldest
        return self._seen >= self.shortest

    @property
    def code(self) -> Code:
        return self._total if self._encoder.counts else np.concatenate(self._blocks)

    @property
    def movement(self) -> float:
        return widest_sweep(self._poses[-self._seen :])
