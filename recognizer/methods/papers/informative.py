"""The encoders of Ofli, Chaudhry, Kurillo, Vidal and Bajcsy (2013): which joints move most."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from recognizer.core import body
from recognizer.core.compiled import Floats
from recognizer.core.model import Arrays
from recognizer.core.sampling import stretched
from recognizer.methods.papers.angles import ANGLES, joint_angles
from recognizer.methods.papers.edit_distance import Symbols
from recognizer.methods.papers.encoder import Code, Encoder
from recognizer.methods.papers.settings import (
    HmijSettings,
    PaperSettings,
    SegmentSettings,
    SmijPaperSettings,
    SmijSettings,
)

MOVING = [
    *[body.HEAD, body.LEFT_ELBOW, body.RIGHT_ELBOW, body.LEFT_WRIST, body.RIGHT_WRIST],
    *[body.LEFT_KNEE, body.RIGHT_KNEE, body.LEFT_ANKLE, body.RIGHT_ANKLE],
]
DIRECTIONS = 27
"""Along each of x, y and z, a joint goes back, hardly moves, or goes on."""

_AXIS_DIGITS = np.array([9, 3, 1])
_ALONG = 0.4  # of a joint's speed: less than this along an axis is no movement along it
_OVERLAP = 3  # segments that hold each pose


def ranked(amounts: Floats, top: int) -> Symbols:
    """The columns of each row's `top` largest values, largest first."""
    return np.argsort(-amounts, axis=1, kind="stable")[:, :top].astype(np.uint8)


class Segments(Encoder):
    """(segments, angles): how informative each joint angle is in each segment."""

    def __init__(self, settings: SegmentSettings) -> None:
        self.span = self.hop = settings.poses(settings.segment)
        self.width = len(ANGLES)
        self._measure, self._segments = settings.measure, settings.segments

    def encode(self, poses: Floats) -> Code:
        return self._code(self._measures(joint_angles(poses), self.span))

    def whole(self, poses: Floats) -> Code:
        if self._segments is None:
            return super().whole(poses)
        span = max(round(len(poses) / self._segments), 2)
        angles = stretched(joint_angles(poses), span * self._segments)
        return self._code(self._measures(angles, span))

    def _measures(self, angles: Floats, span: int) -> Floats:
        pieces = angles[: len(angles) // span * span].reshape(-1, span, len(ANGLES))
        match self._measure:
            case "variance":
                measures = pieces.var(1)
            case "deviation":
                measures = pieces.std(1)
            case "mean":
                measures = pieces.mean(1)
            case "velocity":
                measures = np.abs(np.diff(pieces, axis=1)).max(1)
        return np.asarray(measures)

    def _code(self, measures: Floats) -> Code:
        return measures


class RankedAngles(Segments):
    """SMIJ, (segments, top): the most informative angles of each segment, in order."""

    def __init__(self, settings: HmijSettings) -> None:
        super().__init__(settings)
        self.width = settings.top

    def _code(self, measures: Floats) -> Code:
        return ranked(measures, self.width)


class RankCounts(Segments):
    """HMIJ, (top × angles,): how often each angle holds each rank."""

    counts = True

    def __init__(self, settings: HmijSettings) -> None:
        super().__init__(settings)
        self.width = settings.top * len(ANGLES)
        self._firsts = np.arange(0, self.width, len(ANGLES))

    def _code(self, measures: Floats) -> Code:
        bins = ranked(measures, len(self._firsts)) + self._firsts
        return np.bincount(bins.ravel(), minlength=self.width)


class WordCounts(Segments):
    """HMW, (words,): how many segments lie nearest to each of `words`, (words, angles)."""

    counts = True

    def __init__(self, settings: SegmentSettings, words: Floats) -> None:
        super().__init__(settings)
        self.width, self._words = len(words), words

    def _code(self, measures: Floats) -> Code:
        gaps = np.einsum("sa,wa->sw", measures, -2 * self._words) + (self._words**2).sum(1)
        return np.bincount(gaps.argmin(1), minlength=self.width)

    def stored(self) -> Arrays:
        return {"words": self._words}


class Angles(Encoder):
    """(poses, angles): the series that LDSP models."""

    span = hop = 1
    width = len(ANGLES)

    def encode(self, poses: Floats) -> Code:
        return joint_angles(poses)


class RankedMoves(Encoder):
    """The paper's proposed extension, (segments, top): the fastest joints and where each goes.

    A symbol is `DIRECTIONS` times a joint's place in `MOVING`, plus its direction.
    """

    def __init__(self, settings: SmijSettings) -> None:
        self.span, self.width = settings.poses(settings.segment), settings.top
        self.hop = max(self.span // _OVERLAP, 1)
        self._slope = np.linspace(-1, 1, self.span, dtype=np.float32)

    def encode(self, poses: Floats) -> Code:
        joints = (
            poses[:, MOVING] - (poses[:, body.LEFT_HIP, None] + poses[:, body.RIGHT_HIP, None]) / 2
        )
        pieces = sliding_window_view(joints, self.span, axis=0)[:: self.hop]
        velocity = ((pieces - pieces[..., :1]) * self._slope).sum(-1)
        speed = np.sqrt((velocity**2).sum(-1, keepdims=True))
        signs = np.sign(velocity) * (np.abs(velocity) > _ALONG * speed)
        directions = ((signs + 1) * _AXIS_DIGITS).sum(-1).astype(np.uint8)
        fastest = ranked(speed[..., 0], self.width)
        symbols: Symbols = fastest * DIRECTIONS + np.take_along_axis(directions, fastest, 1)
        return symbols


def fixed_encoder(settings: PaperSettings) -> Encoder:
    """The encoder of a method that learns nothing before its classifier."""
    match settings:
        case SmijSettings():
            return RankedMoves(settings)
        case SmijPaperSettings():
            return RankedAngles(settings)
        case HmijSettings():
            return RankCounts(settings)
        case _:
            return Angles()
