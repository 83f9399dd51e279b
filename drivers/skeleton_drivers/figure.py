"""What the shape of a body tells of its numbers: whether they are a body, their unit, and up.

Files and network senders are both judged by it. Nothing here depends on the pose.
"""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.layouts import STANDARD, Layout, standard_sources

Points = NDArray[np.float64]

METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
DIRECTIONS = "y", "-y", "z", "-z", "x", "-x"
ALONG = 0.7
"""The cosine within which a direction counts as along an axis."""

TOLERANCE = 1.2
"""The greatest deviation of a distance in a body, where 1 is the edge of its known range."""

_SAMPLE = 1000  # rows that are enough to judge by
_SHORTEST_TRUNK, _LONGEST_TRUNK = 0.1, 1.0  # metres; trackers shrink people who sit or lie
_MOST_INCHES = 25  # a trunk of fewer centimetres than this is as likely to be in inches
_TRUNKS_PER_SHOULDER_WIDTH = 1.4

# The least and the greatest distance between two points of a body, in trunk lengths. They span
# what Kinect v1 and v2, Azure Kinect, OpenNI and optical capture report in the public data sets.
_PROPORTIONS = {
    **{
        (f"{side}_{start}", f"{side}_{end}"): bounds
        for side in ("left", "right")
        for (start, end), bounds in {
            ("shoulder", "elbow"): (0.3, 1.15),
            ("elbow", "wrist"): (0.22, 1.15),
            ("hip", "knee"): (0.45, 2.0),
            ("knee", "ankle"): (0.45, 1.7),
            ("shoulder", "hip"): (0.75, 1.4),
        }.items()
    },
    ("left_shoulder", "right_shoulder"): (0.35, 1.6),
    ("left_hip", "right_hip"): (0.1, 1.5),
    ("head", "shoulders"): (0.03, 1.5),
    ("head", "hips"): (0.95, 2.4),
    ("neck", "shoulders"): (0.0, 0.7),
    ("neck", "hips"): (0.7, 1.7),
    ("torso", "shoulders"): (0.2, 1.0),
    ("torso", "hips"): (0.05, 1.0),
}
_LANDMARKS = *STANDARD.joints, "shoulders", "hips"
_STARTS, _ENDS = np.array([[_LANDMARKS.index(end) for end in pair] for pair in _PROPORTIONS]).T
_SLACK = 0.2  # trunks added to each distance, so that the short ones are not judged by ratio
_LEAST, _GREATEST = np.log(np.array(list(_PROPORTIONS.values())).T + _SLACK)
_UNMEASURED = 0.7  # the deviation that a distance counts for when one of its ends is missing
_FEWEST_MEASURED = 3


def to_standard(layout: Layout, joints: NDArray[np.floating]) -> NDArray[np.float32]:
    """(rows, 15, 3): the `STANDARD` joints, NaN where `layout` has nothing to stand for one."""
    sources = standard_sources(layout)
    standard = joints[:, sources[:, 0]].astype(np.float32, order="C")
    standard[:, sources[:, 0] < 0] = np.nan
    for at in np.flatnonzero(sources[:, 1] >= 0):
        standard[:, at] = joints[:, sources[at][sources[at] >= 0]].mean(axis=1)
    return standard


def turned(points: NDArray[np.floating], axes: str) -> NDArray[np.float32]:
    """(..., 3) with `axes`, such as `x,z,-y`, as the new x, y and z."""
    names = axes.split(",")
    signs = np.array([-1 if name[0] == "-" else 1 for name in names], np.float32)
    return np.asarray(points.take(["xyz".index(n[-1]) for n in names], -1), np.float32) * signs


def along(vectors: Points, direction: str) -> Points:
    """The part of (..., 3) that points in one of `DIRECTIONS`."""
    part = vectors[..., "xyz".index(direction[-1])]
    return -part if direction[0] == "-" else part


def median(values: Points) -> float:
    """Of the values that are known; NaN if none is."""
    known = np.sort(values[np.isfinite(values)])
    return (
        float(known[(len(known) - 1) // 2] + known[len(known) // 2]) / 2 if len(known) else np.nan
    )


def misfit(poses: NDArray[np.floating], tolerance: float = TOLERANCE) -> NDArray[np.float64]:
    """How far (..., rows, 15, 3) of `STANDARD` joints, in any unit and axes, are from a body.

    It is near 0 for usual proportions and at most `tolerance` for possible ones. It is infinite
    if some distance is impossible, as when joints have been given each other's names.
    """
    joint = dict(zip(STANDARD.joints, np.moveaxis(poses, -2, 0), strict=True))
    shoulders, hips = ((joint[f"left_{p}"] + joint[f"right_{p}"]) / 2 for p in ("shoulder", "hip"))
    landmarks = np.stack([*joint.values(), shoulders, hips])
    with np.errstate(all="ignore"):
        trunk = _medians(_lengths(shoulders - hips))
        width = _medians(_lengths(joint["left_shoulder"] - joint["right_shoulder"]))
        trunk = np.where(np.isnan(trunk), width * _TRUNKS_PER_SHOULDER_WIDTH, trunk)
        lengths = _medians(_lengths(landmarks[_STARTS] - landmarks[_ENDS])) / trunk
        logs = np.log(np.moveaxis(lengths, 0, -1) + _SLACK)
        deviations = np.abs(2 * logs - _LEAST - _GREATEST) / (_GREATEST - _LEAST)
    possible = ~(deviations > tolerance).any(axis=-1)
    possible &= np.isfinite(deviations).sum(axis=-1) >= _FEWEST_MEASURED
    deviations[~np.isfinite(deviations)] = _UNMEASURED
    return np.where(possible, np.sqrt((deviations**2).mean(axis=-1)), np.inf)


def _lengths(vectors: NDArray[np.floating]) -> NDArray[np.floating]:
    lengths: NDArray[np.floating] = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return lengths


def _medians(values: NDArray[np.floating]) -> NDArray[np.floating]:
    """Along the last axis. `numpy.nanmedian` takes ten times as long on many short rows."""
    middle = np.maximum((~np.isnan(values)).sum(axis=-1, keepdims=True) - 1, 0) // 2
    return np.take_along_axis(np.sort(values), middle, -1)[..., 0]


def _unit(vectors: Points) -> Points:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, np.nan)


class Figure:
    """A sample of poses, (rows, joints, 3). Each measure is a median, or NaN if joints lack."""

    def __init__(self, layout: Layout, joints: NDArray[np.floating]) -> None:
        self.layout = layout
        self.poses: Points = joints[:: len(joints) // _SAMPLE + 1].astype(np.float64)
        self._joints: dict[str, Points] = dict(
            zip(layout.joints, self.poses.swapaxes(0, 1), strict=True)
        )
        self._absent: Points = np.full((len(self.poses), 3), np.nan)

    def __getitem__(self, joint: str) -> Points:
        return self._joints.get(joint, self._absent)

    def middle(self, part: str) -> Points:
        """(rows, 3) halfway between the left and the right one, as of `"hip"`."""
        return (self[f"left_{part}"] + self[f"right_{part}"]) / 2

    def is_body(self, tolerance: float = TOLERANCE) -> bool:
        """Whether the proportions are a person's, as `misfit` judges."""
        return len(self.poses) > 0 and bool(
            np.isfinite(misfit(to_standard(self.layout, self.poses), tolerance))
        )

    def length(self, start: str, end: str) -> float:
        return median(np.linalg.norm(self[end] - self[start], axis=1))

    def trunk(self) -> float:
        """The distance from the hips to the shoulders."""
        trunk = median(np.linalg.norm(self.middle("shoulder") - self.middle("hip"), axis=1))
        width = self.length("left_shoulder", "right_shoulder")
        return trunk if trunk > 0 else width * _TRUNKS_PER_SHOULDER_WIDTH

    def life_size_units(self) -> list[str]:
        """Every key of `METRES` in which the body could be a person's."""
        trunk = self.trunk()
        return [u for u, m in METRES.items() if _SHORTEST_TRUNK <= trunk * m <= _LONGEST_TRUNK]

    def units(self) -> Literal["m", "cm", "mm"] | None:
        """The unit of length, if the body's size leaves no doubt of it."""
        fitting = self.life_size_units()
        if "m" in fitting:
            return "m"
        if "cm" in fitting and self.trunk() > _MOST_INCHES:
            return "cm"
        return "mm" if "mm" in fitting else None

    def place(self) -> Points:
        """(3,) where the shoulders usually are."""
        return np.array([median(column) for column in self.middle("shoulder").T])

    def up(self) -> Points:
        """(rows, 3) the direction from the hips to the shoulders."""
        trunk = self.middle("shoulder") - self.middle("hip")
        return _unit(np.where(np.isnan(trunk), self["head"] - self.middle("shoulder"), trunk))

    def shares_upright(self) -> dict[str, float]:
        """For each of `DIRECTIONS`, the share of poses whose trunk or whole body points so."""
        trunk, whole = self.up(), _unit(self.middle("shoulder") - self.middle("ankle"))
        parts = {way: np.fmax(along(trunk, way), along(whole, way)) for way in DIRECTIONS}
        known = max(np.isfinite(parts["y"]).sum(), 1)
        return {way: float((part > ALONG).sum() / known) for way, part in parts.items()}

    def ankle_to_head(self) -> float:
        neck = median(np.linalg.norm(self["head"] - self.middle("shoulder"), axis=1))
        leg = self.length("left_hip", "left_knee") + self.length("left_knee", "left_ankle")
        return leg + self.trunk() + neck

    def right(self) -> Points:
        """(rows, 3) the direction from the left shoulder to the right one."""
        return _unit(self["right_shoulder"] - self["left_shoulder"])

    def lead(self) -> float:
        """How far toes, knees, wrists and nose are in front, in trunks. Mirrored, it is below 0."""
        forward = np.cross(self.up(), self.right())
        cues = [
            self["nose"] - self.middle("ear"),
            self.middle("foot") - self.middle("ankle"),
            self.middle("knee") - (self.middle("hip") + self.middle("ankle")) / 2,
            self.middle("wrist") - self.middle("elbow"),
        ]
        return float(np.nansum([median((cue * forward).sum(1)) for cue in cues])) / self.trunk()
