"""The signals by which movement is labelled: smooth, level, and free of the body's size."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from skeleton_drivers import Recording
from skeleton_drivers.files.space import to_standard

Signal = NDArray[np.float64]

RATE = 30
HEAD, NECK = 0, 1
SHOULDERS, ELBOWS, WRISTS = [3, 6], [4, 7], [5, 8]
HIPS, KNEES, ANKLES = [9, 12], [10, 13], [11, 14]
UP = np.array([0.0, 1.0, 0.0])

_MOST_TILT = np.radians(35)


def smooth(signal: Signal, seconds: float) -> Signal:
    return np.asarray(gaussian_filter1d(signal, seconds * RATE, axis=0, mode="nearest"))


def rate_of(signal: Signal, seconds: float = 0.1) -> Signal:
    """Its change a second, smoothed over `seconds`."""
    return np.gradient(smooth(signal, seconds), axis=0) * RATE


def length(vectors: Signal) -> Signal:
    return np.asarray(np.linalg.norm(vectors, axis=-1))


def _from_vertical(vectors: Signal) -> Signal:
    return np.degrees(np.arctan2(length(vectors[..., ::2]), vectors[..., 1]))


def _resampled(recording: Recording) -> Signal:
    """(frames, 15, 3) at `RATE`, with gaps bridged. The neck stands in for a missing head."""
    joints = to_standard(recording.layout, recording.joints).astype(np.float64)
    joints[:, HEAD] = np.where(np.isnan(joints[:, HEAD]), joints[:, NECK], joints[:, HEAD])
    seen = np.isfinite(joints).all(axis=(1, 2))
    times = np.arange(round(recording.seconds * RATE) + 1) / RATE
    known, columns = recording.row_times[seen], joints[seen].reshape(-1, 45).T
    even = np.array([np.interp(times, known, column) for column in columns]).T.reshape(-1, 15, 3)
    before, now, after = even[:-2], even[1:-1], even[2:]
    even[1:-1] = np.clip(now, np.minimum(before, after), np.maximum(before, after))  # no spikes
    return smooth(even, 0.04)


def _levelled(poses: Signal) -> Signal:
    """Turned so that the person is vertical where they stand straightest, if they ever do."""
    chain = np.array([poses[:, part].mean(axis=1) for part in (ANKLES, KNEES, HIPS, SHOULDERS)])
    whole = chain[-1] - chain[0]
    straightness = length(whole) / length(np.diff(chain, axis=0)).sum(axis=0)
    standing = (straightness > 0.97) & (np.radians(_from_vertical(whole)) < _MOST_TILT)
    if standing.sum() < 5:
        return poses
    turn, _ = Rotation.align_vectors(UP, np.median(whole[standing], axis=0))
    return poses @ np.asarray(turn.as_matrix(), np.float64).T


class Motion:
    """One person's movement at `RATE`. Pairs are left, then right, and angles are degrees.

    Unless the recording is known to be `level`, the sensor's tilt is taken out.

    Attributes:
        poses: (frames, 15, 3) in metres.
        hips: (frames, 3) the point between the hips.
        stance: The hips' height above the lower ankle, in leg lengths.
        lean: The trunk's angle from the vertical.
        thighs: (frames, 2) each thigh's angle from hanging.
        hands: (frames, 2, 3) each wrist from its shoulder, in arm lengths.
        across, rise, ahead: (frames, 2) the same, to the person's right, up and forwards.
        from_head: (frames, 2) each wrist's distance from the head, in arm lengths.
        kick: How far the ankles are apart in height, in leg lengths.
        speed: The hips' speed over the floor, in metres a second.
    """

    def __init__(self, recording: Recording, level: bool = False) -> None:
        poses = _resampled(recording)
        self.poses = poses = poses if level else _levelled(poses)
        self.leg = self._limb(HIPS, KNEES, ANKLES)
        self.arm = self._limb(SHOULDERS, ELBOWS, WRISTS)
        self.hips, self.chest = poses[:, HIPS].mean(axis=1), poses[:, SHOULDERS].mean(axis=1)
        self.stance = (self.hips[:, 1] - poses[:, ANKLES, 1].min(axis=1)) / self.leg
        self.lean = _from_vertical(self.chest - self.hips)
        self.thighs = _from_vertical(poses[:, HIPS] - poses[:, KNEES])
        self.kick = np.ptp(poses[:, ANKLES, 1], axis=1) / self.leg
        self.speed = length(rate_of(self.hips[:, ::2], 0.25))

        right = np.diff(poses[:, SHOULDERS] + poses[:, HIPS], axis=1) * (1 - UP)
        right = smooth(right, 0.3)
        right /= length(right)[..., None] + 1e-9
        self.hands = (poses[:, WRISTS] - poses[:, SHOULDERS]) / self.arm
        self.across = (self.hands * right).sum(axis=-1)
        self.from_head = length(poses[:, WRISTS] - poses[:, [HEAD]]) / self.arm
        self.rise = self.hands[..., 1]
        self.ahead = (self.hands * np.cross(UP, right)).sum(axis=-1)

    def __len__(self) -> int:
        return len(self.poses)

    def _limb(self, *joints: list[int]) -> float:
        bones = np.diff([self.poses[:, pair] for pair in joints], axis=0)
        return float(np.median(length(bones).sum(axis=0)))
