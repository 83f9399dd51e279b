"""Finds a sender's unit of length and its axes from the people in its frames, as for a file."""

import logging
import math
from collections import deque
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError
from skeleton_drivers.figure import METRES, TOLERANCE, Figure, along, median, turned
from skeleton_drivers.files.rows import Rows
from skeleton_drivers.files.space import find_axes, is_picture
from skeleton_drivers.frame import Frame
from skeleton_drivers.layouts import STANDARD, Layout

_SAMPLES, _SAMPLE_SECONDS = 10, 0.5
_ANY_TRACKER = 2 * TOLERANCE  # trackers distort somebody who lies or is half hidden
_FACING = 0.3  # the cosine of how far somebody may be turned from the sensor
_MOSTLY = 0.5
_GIANT_METRES = 2.0  # a trunk up to this is believed, as it is in a table of our own form
_NEVER_METRES = 5.0  # a trunk longer than any tracker's glitch

logger = logging.getLogger(__name__)


class _Reading(NamedTuple):
    units: str = "m"
    axes: str = "x,y,z"


class Conventions:
    """Of one sender. Once an upright person in metres has been seen, its frames stay as they are.

    Any other reading is checked for as long as it holds, so that a handstand in the first frames
    does not turn the room over for good.
    """

    def __init__(self, source: str) -> None:
        self._source = source
        self._layout: Layout = STANDARD
        self._samples: deque[NDArray[np.float32]] = deque(maxlen=_SAMPLES)
        self._sampled = -math.inf
        self._reading, self._refusal = _Reading(), ""
        self._up: str | None = None
        self._settled = False

    def convert(self, frame: Frame) -> bool:
        """Puts `frame` in metres with y up, or raises `InputError`.

        Returns whether it is read differently from the frame before.
        """
        if self._settled or not frame.ids:
            return False
        before, sampled = self._reading, bool(self._samples)
        if abs(frame.time - self._sampled) >= _SAMPLE_SECONDS or frame.layout != self._layout:
            self._sample(frame)
        if self._refusal:
            raise InputError(self._refusal)
        units, axes = self._reading
        if self._reading != _Reading():
            frame.joints = turned(frame.joints * METRES[units], axes)
            if frame.floor is not None:
                frame.floor *= -METRES[units] if self._up == "-y" else METRES[units]
        if self._reading != before:
            logger.info("%s: the sender's frames are read in %s, as %s", self._source, units, axes)
        return sampled and self._reading != before

    def _sample(self, frame: Frame) -> None:
        if frame.layout != self._layout:
            self._layout = frame.layout
            self._samples.clear()
        unseen = ~frame.joints.any(axis=2, keepdims=True) | ~np.isfinite(frame.joints)
        poses = np.where(unseen, np.float32(np.nan), frame.joints)
        if not Figure(frame.layout, poses).trunk() > 0:
            return
        self._sampled = frame.time
        self._samples.append(poses)
        try:
            self._judge(Figure(frame.layout, np.concatenate(self._samples)))
            self._refusal = ""
        except InputError as error:
            self._refusal = str(error)

    def _judge(self, figure: Figure) -> None:
        body, trunk = figure.is_body(), figure.trunk()
        if len(self._samples) == _SAMPLES and not (self._up or figure.is_body(_ANY_TRACKER)):
            raise InputError("the joints do not make a body; check that 'layout' gives their order")
        if not body and trunk < _NEVER_METRES:
            return  # a tracker's first poses of somebody can be anything
        if is_picture(figure):
            raise InputError("the joints are places in a picture; send 3D positions in metres")
        if not (units := figure.units()) and 1 < trunk < _GIANT_METRES:
            units = "m"
        if not units:
            raise InputError(
                f"from hips to shoulders is {trunk:.3g}, which is not life size in m, cm or mm; "
                "send positions in metres"
            )
        shares = figure.shares_upright()
        up = next((way for way in ("y", "-y") if shares[way] > _MOSTLY), self._up)
        axes = self._reading.axes if up == self._up else _Reading().axes
        if up == "-y" != self._up:
            axes = self._upright(figure, METRES[units])
        self._settled = (units, up) == ("m", "y")
        self._reading, self._up = _Reading(units, axes), up

    def _upright(self, figure: Figure, metres: float) -> str:
        """The axes for y down. Only a half turn after which people face the sensor is certain."""
        axes = find_axes(
            Path(self._source), Rows("frames", figure.layout, figure.poses), figure, metres
        )
        upright = Figure(figure.layout, turned(figure.poses, axes))
        faces = median(along(upright.right(), "x")) > _FACING and not upright.lead() < 0
        if np.linalg.det(turned(np.eye(3), axes)) < 0 or not faces:
            raise InputError(
                "y points down, and left and right are unclear until somebody faces the sensor; "
                "send y up, with the right shoulder of somebody who faces it at larger x"
            )
        return axes
