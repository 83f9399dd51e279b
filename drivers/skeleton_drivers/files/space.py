"""Works out a file's units and axes from the shape of the people in it."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError
from skeleton_drivers.files.hints import METRES
from skeleton_drivers.files.rows import Rows
from skeleton_drivers.layouts import STANDARD, Layout, standard_sources

Points = NDArray[np.float64]

_SAMPLE = 1000  # rows that are enough to judge by
_TRUNK = 0.5  # metres from the hips to the shoulders of a usual adult
_SHORTEST_TRUNK, _LONGEST_TRUNK = 0.1, 1.0  # wide, since trackers shrink people who sit or lie
_MOST_INCHES = 25  # a trunk of fewer centimetres than this is as likely to be in inches
_TRUNKS_PER_SHOULDER_WIDTH = 1.4
_ALONG = 0.7  # the cosine within which a direction counts as along an axis
_NEARLY_ALWAYS = 0.9
_CLEAR_LEAD = 0.04  # trunk lengths by which toes, knees and nose lead, where they plainly do
_BEHIND = -0.5  # metres; a sensor that reports less than this has z towards itself
_LIMB_TRUNKS = (0.25, 1.6)  # how long a bone of an arm or a leg can be
_RIGHT_HANDED_FROM_UP = {
    "y": ("x", "z"),
    "-y": ("-x", "z"),
    "z": ("x", "-y"),
    "-z": ("x", "y"),
    "x": ("-y", "z"),
    "-x": ("y", "z"),
}


def to_standard(layout: Layout, joints: NDArray[np.floating]) -> NDArray[np.float32]:
    """(rows, 15, 3): the `STANDARD` joints, NaN where `layout` has nothing to stand for one."""
    standard = np.full((len(joints), len(STANDARD.joints), 3), np.nan, np.float32)
    for at, sources in enumerate(standard_sources(layout)):
        if sources[0] >= 0:
            standard[:, at] = joints[:, sources[sources >= 0]].mean(axis=1)
    return standard


def turned(points: NDArray[np.floating], axes: str) -> NDArray[np.float32]:
    """(..., 3) with `axes`, such as `x,z,-y`, as the new x, y and z."""
    names = axes.split(",")
    signs = np.array([-1 if name[0] == "-" else 1 for name in names], np.float32)
    return np.asarray(points.take(["xyz".index(n[-1]) for n in names], -1), np.float32) * signs


class Figure:
    """A sample of a recording's poses. Each measure is a median, or NaN if joints are lacking."""

    def __init__(self, layout: Layout, joints: NDArray[np.floating]) -> None:
        sample = joints[:: len(joints) // _SAMPLE + 1].astype(np.float64)
        self._joints: dict[str, Points] = dict(
            zip(layout.joints, sample.swapaxes(0, 1), strict=True)
        )
        self._absent: Points = np.full((len(sample), 3), np.nan)

    def __getitem__(self, joint: str) -> Points:
        return self._joints.get(joint, self._absent)

    def _middle(self, part: str) -> Points:
        return (self[f"left_{part}"] + self[f"right_{part}"]) / 2

    def length(self, start: str, end: str) -> float:
        return _median(np.linalg.norm(self[end] - self[start], axis=1))

    def trunk(self) -> float:
        trunk = _median(np.linalg.norm(self._middle("shoulder") - self._middle("hip"), axis=1))
        width = self.length("left_shoulder", "right_shoulder")
        return trunk if trunk > 0 else width * _TRUNKS_PER_SHOULDER_WIDTH

    def place(self) -> Points:
        return np.array([_median(column) for column in self._middle("shoulder").T])

    def up(self) -> Points:
        trunk = self._middle("shoulder") - self._middle("hip")
        return _unit(np.where(np.isnan(trunk), self["head"] - self._middle("shoulder"), trunk))

    def share_upright(self, axis: str) -> float:
        """The share of poses whose trunk, or whole body, points along `axis`, such as `-y`."""
        whole = _unit(self._middle("shoulder") - self._middle("ankle"))
        along = np.fmax(_along(self.up(), axis), _along(whole, axis))
        return float((along > _ALONG).sum() / max(np.isfinite(along).sum(), 1))

    def ankle_to_head(self) -> float:
        neck = _median(np.linalg.norm(self["head"] - self._middle("shoulder"), axis=1))
        leg = self.length("left_hip", "left_knee") + self.length("left_knee", "left_ankle")
        return leg + self.trunk() + neck

    def right(self) -> Points:
        return _unit(self["right_shoulder"] - self["left_shoulder"])

    def lead(self) -> float:
        """How far toes, knees and nose are in front, in trunks. In a mirror image, behind."""
        forward = np.cross(self.up(), self.right())
        cues = [self["nose"] - self._middle("ear"), self._middle("foot") - self._middle("ankle")]
        cues.append(self._middle("knee") - (self._middle("hip") + self._middle("ankle")) / 2)
        return float(np.nansum([_median((cue * forward).sum(1)) for cue in cues])) / self.trunk()

    def has_human_limbs(self) -> bool:
        """False if joints have evidently been given each other's names."""
        bones = ("shoulder", "elbow"), ("elbow", "wrist"), ("hip", "knee"), ("knee", "ankle")
        shortest, longest = (self.trunk() * trunks for trunks in _LIMB_TRUNKS)
        return not any(
            length < shortest or length > longest
            for side in ("left_", "right_")
            for length in (self.length(side + start, side + end) for start, end in bones)
        )


def _median(values: Points) -> float:
    known = values[np.isfinite(values)]
    return float(np.median(known)) if len(known) else np.nan


def _unit(vectors: Points) -> Points:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, np.nan)


def _along(vectors: Points, axis: str) -> Points:
    along = vectors[..., "xyz".index(axis[-1])]
    return -along if axis[0] == "-" else along


def _negated(axis: str) -> str:
    return axis[1:] if axis[0] == "-" else f"-{axis}"


def find_units(path: Path, rows: Rows, figure: Figure) -> tuple[str, float]:
    """The name of the file's unit of length, and that unit in metres."""
    trunk = figure.trunk()
    likely = ["m", "cm", "mm"] if trunk > _MOST_INCHES else ["m"]
    for units in [rows.units] if rows.units else likely:
        if not trunk > 0 or _SHORTEST_TRUNK <= trunk * METRES[units] <= _LONGEST_TRUNK:
            return units, METRES[units]
    if rows.maker == "studio":
        return "its own, scaled to a usual adult", _TRUNK / trunk
    if rows.maker == "contract" and trunk < 2 * _LONGEST_TRUNK:
        return "m", 1.0
    raise InputError(
        f"{path}: the unit of length is unclear: from hips to shoulders is {trunk:.3g}, which is "
        f"not life size in {rows.units or 'm, cm or mm'}. Give --units ({', '.join(METRES)})"
    )


def find_axes(path: Path, rows: Rows, figure: Figure, metres: float) -> str:
    """The file's axes that become our x, y and z, for people who are upright and unmirrored."""
    share = {axis: figure.share_upright(axis) for axis in _RIGHT_HANDED_FROM_UP}
    trusted = rows.maker == "contract" and metres == 1 and share["-y"] < _NEARLY_ALWAYS
    if trusted or not any(share.values()):
        return "x,y,z"
    y = max("y", "-y", key=share.__getitem__)
    if share[y] < 1 - _NEARLY_ALWAYS and (most := max(share, key=share.__getitem__)) != y:
        x, z = _RIGHT_HANDED_FROM_UP[most]
        legs = _along(figure["left_ankle"], most)
        if not (rows.maker == "studio" and abs(_median(legs)) < figure.trunk()):  # on the floor
            raise InputError(
                f"{path}: which way is up is unclear, since the body lies along {most} "
                f"throughout. Give --axes={x},{most},{z} if {most} is up, or --axes=x,y,z if the "
                "person is lying down"
            )
        y = most
    x, z = _RIGHT_HANDED_FROM_UP[y]
    right = figure.right()
    if rows.maker == "studio":  # the quarter turn that best faces a sensor
        turns = (x, z), (_negated(x), _negated(z)), (z, _negated(x)), (_negated(z), x)
        x, z = max(turns, key=lambda turn: np.nansum(_along(right, turn[0])))
        return f"{x},{y},{z}"
    if _along(figure.place(), z) * metres < _BEHIND:
        x, z = _negated(x), _negated(z)
    if not _median(_along(right, x)) < -_ALONG or (lead := figure.lead()) > _CLEAR_LEAD:
        return f"{x},{y},{z}"
    if lead < -_CLEAR_LEAD:
        return f"{_negated(x)},{y},{z}"
    raise InputError(
        f"{path}: left and right are unclear. Give --axes={_negated(x)},{y},{z} if the person "
        f"faces the sensor, or --axes={x},{y},{z} if their back is turned to it"
    )
