"""Joint layouts: the names of a sensor's joints, and how one layout maps onto another."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError

MAX_JOINTS = 256


@dataclass(frozen=True, slots=True)
class Layout:
    """The joints of a skeleton in order, under the names that this package uses."""

    name: str
    joints: tuple[str, ...]

    def __post_init__(self) -> None:
        if not 0 < len(self.joints) <= MAX_JOINTS:
            raise InputError(f"a layout has 1 to {MAX_JOINTS} joints, not {len(self.joints)}")
        for index, joint in enumerate(self.joints):
            if joint in self.joints[:index]:
                raise InputError(f"the joint {joint!r} is named twice")


def _layout(name: str, joints: str) -> Layout:
    return Layout(name, tuple(joints.split()))


STANDARD = _layout(
    "standard",
    """head neck torso left_shoulder left_elbow left_wrist right_shoulder right_elbow right_wrist
    left_hip left_knee left_ankle right_hip right_knee right_ankle""",
)
_KINECT_LIMBS = """left_shoulder left_elbow left_wrist left_hand right_shoulder right_elbow
    right_wrist right_hand left_hip left_knee left_ankle left_foot right_hip right_knee
    right_ankle right_foot"""
KINECT1 = _layout("kinect1", f"pelvis torso neck head {_KINECT_LIMBS}")
KINECT2 = _layout(
    "kinect2",
    f"""pelvis torso neck head {_KINECT_LIMBS} spine_shoulder left_hand_tip left_thumb
    right_hand_tip right_thumb""",
)
AZURE = _layout(
    "azure",
    """pelvis torso chest neck left_clavicle left_shoulder left_elbow left_wrist left_hand
    left_hand_tip left_thumb right_clavicle right_shoulder right_elbow right_wrist right_hand
    right_hand_tip right_thumb left_hip left_knee left_ankle left_foot right_hip right_knee
    right_ankle right_foot head nose left_eye left_ear right_eye right_ear""",
)
MEDIAPIPE = _layout(
    "mediapipe",
    """nose left_eye_inner left_eye left_eye_outer right_eye_inner right_eye right_eye_outer
    left_ear right_ear left_mouth right_mouth left_shoulder right_shoulder left_elbow right_elbow
    left_wrist right_wrist left_pinky right_pinky left_index right_index left_thumb right_thumb
    left_hip right_hip left_knee right_knee left_ankle right_ankle left_heel right_heel left_foot
    right_foot""",
)
LAYOUTS = {layout.name: layout for layout in (STANDARD, KINECT1, KINECT2, AZURE, MEDIAPIPE)}

# Where a layout lacks a standard joint, it is the mean of the first group that the layout has.
_STAND_INS: dict[str, tuple[tuple[str, ...], ...]] = {
    "head": (("left_ear", "right_ear"), ("nose",)),
    "neck": (("spine_shoulder",), ("left_shoulder", "right_shoulder")),
    "torso": (("left_shoulder", "right_shoulder", "left_hip", "right_hip"), ("chest",)),
    "left_wrist": (("left_hand",),),
    "right_wrist": (("right_hand",),),
    "left_ankle": (("left_foot",),),
    "right_ankle": (("right_foot",),),
}
_LARGEST_GROUP = 4


@lru_cache(maxsize=64)
def standard_sources(layout: Layout) -> NDArray[np.int32]:
    """For each `STANDARD` joint, the joints of `layout` to average: (15, 4), padded with -1."""
    sources = np.full((len(STANDARD.joints), _LARGEST_GROUP), -1, np.int32)
    for row, joint in zip(sources, STANDARD.joints, strict=True):
        for group in ((joint,), *_STAND_INS.get(joint, ())):
            if set(group) <= set(layout.joints):
                row[: len(group)] = [layout.joints.index(name) for name in group]
                break
    return sources


def other_side(name: str) -> str:
    """`right_wrist` for `left_wrist` and the reverse; a central joint is its own other side."""
    side, _, rest = name.partition("_")
    return {"left": f"right_{rest}", "right": f"left_{rest}"}.get(side, name)


def mirrored(layout: Layout) -> Layout:
    """`layout` with its sides exchanged. Together with negating x, that mirrors a body."""
    return Layout(layout.name, tuple(other_side(joint) for joint in layout.joints))
