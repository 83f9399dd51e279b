"""The many spellings of joints, and of the columns that hold them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from skeleton_drivers.errors import InputError
from skeleton_drivers.layouts import LAYOUTS, MAX_JOINTS, Layout

IN_SPACE = re.compile(r"(?i)world|real|camera|3d")
"""In a name, it marks positions in the room, where a file also has places in a picture."""

ESSENTIAL = ("left_shoulder", "right_shoulder", "left_wrist", "right_wrist")

# Our name, then what others call it, best first. A name that two joints could claim goes to the
# earlier one: "hand" is the wrist where there is no wrist, "shoulder" the clavicle beside an "arm".
_CENTRE = {
    "pelvis": "pelvis spinebase hipcenter hipcentre midhip chip hips hip waist root",
    "torso": "torso spinemid spinenavel spinenaval spine midspine abdomen",
    "chest": "chest spinechest",
    "neck": "neck shouldercenter shouldercentre c7",
    "spine_shoulder": "spineshoulder",
    "head": "head tophead headtop lfhd",
    "nose": "nose",
}
_SIDE = {
    "shoulder": "upperarm uparm arm shldr sjc shoulder sho acromium acromion acr",
    "clavicle": "clavicle collar shoulder",
    "elbow": "elbow forearm lowerarm lowarm ejc elb lel",
    "wrist": "wrist wra wristlat faradius hand",
    "hip": "upleg upperleg thigh hjc hip asis asi",
    "knee": "knee lowleg lowerleg shin calf leg kjc kne kneelat lfc",
    "ankle": "ankle ajc ank anklelat lmal foot",
    "foot": "foot footindex toebase toe toes bigtoe toetip ball",
    "hand_tip": "handtip",
    "eye_inner": "eyeinner",
    "eye_outer": "eyeouter",
    **{part: part for part in ("hand", "thumb", "index", "pinky", "heel", "eye", "ear", "mouth")},
}
_SPELLINGS = {joint: others.split() for joint, others in _CENTRE.items()} | {
    f"{side}_{joint}": [
        spelling
        for part in others.split()
        for spelling in (side + part, part + side, side[0] + part, part + side[0])
    ]
    for side in ("left", "right")
    for joint, others in _SIDE.items()
}
_KNOWN = frozenset(spelling for spellings in _SPELLINGS.values() for spelling in spellings)
_FILLER = re.compile(
    r"^.*:|k4abt|nui.?skeleton|bip0*1|joint(?:type|s)?|position|location|translation|pose?|world"
    r"|real|camera(?:space)?(?:point)?|landmarks?|keypoints?|coord(?:inate)?s?|3d"
)
_UNIT = re.compile(r"[\W_]+(mm|cm|m)\W*$")
_PART = r"(?P<part>[xyz]|(?:tracking)?state|tracked|conf(?:idence)?(?:level)?|c)"
_COLUMN_FORMS = (re.compile(rf"(?P<joint>\w+?){_PART}"), re.compile(rf"{_PART}(?P<joint>\w+)"))


def squashed(name: str) -> str:
    """Only the letters and digits of `name`, in lower case."""
    return re.sub(r"[\W_]", "", name.lower())


def _snake_case(name: str) -> str:
    return "_".join(re.findall(r"[A-Z]?[a-z]+\d*|[A-Z]+(?![a-z])\d*|\d+", name)).lower()


def _bare(name: str) -> str:
    return squashed(_FILLER.sub("", _UNIT.sub("", name.lower().strip())))


@lru_cache(maxsize=4096)
def is_joint(name: str) -> bool:
    return _bare(name) in _KNOWN


@lru_cache(maxsize=4096)
def point_part(name: str) -> str | None:
    """`x`, `y`, `z` or `state`, if `name` means that part of a joint, as `position.X` does."""
    bare = _bare(name)
    return bare if bare in ("x", "y", "z") else "state" if re.fullmatch(_PART, bare) else None


@lru_cache(maxsize=4096)
def joint_column(heading: str) -> tuple[str, str, str | None] | None:
    """For a known or numbered joint's column: the joint; `x`, `y`, `z` or `state`; any unit."""
    unit, bare = _UNIT.search(heading.lower().strip()), _bare(heading)
    for form in _COLUMN_FORMS:
        if not (found := form.fullmatch(bare)):
            continue
        number = re.fullmatch(r"(?:j|p|kp|lm)?([0-9]{1,3})", found["joint"])
        if number or found["joint"] in _KNOWN:
            part = found["part"] if found["part"] in ("x", "y", "z") else "state"
            return str(int(number[1])) if number else found["joint"], part, unit and unit[1]
    return None


def our_names(names: Sequence[str]) -> list[str]:
    """Our name for each joint that has one, and the file's own in snake case for the others."""
    in_our_words = set(ESSENTIAL) <= set(names)
    ours = {names.index(name): name for name in names if in_our_words and name in _SPELLINGS}
    unclaimed: dict[str, int] = {}
    for at, name in enumerate(names):
        if at not in ours:
            unclaimed.setdefault(squashed(_FILLER.sub("", name.lower())), at)
    for joint, spellings in _SPELLINGS.items():
        spelling = next((spelling for spelling in spellings if spelling in unclaimed), None)
        if spelling and joint not in ours.values():
            ours[unclaimed.pop(spelling)] = joint
    taken = set(_SPELLINGS)
    for at, name in enumerate(names):
        if at not in ours:
            own = _snake_case(name.rpartition(":")[2])
            ours[at] = own if own and own not in taken else f"{own or 'bone'}_{at}"
            taken.add(ours[at])
    return [ours[at] for at in range(len(names))]


def body_names(path: Path, names: Sequence[str]) -> list[str]:
    """`our_names`, for a file that must have arms to be of any use."""
    if len(names) > MAX_JOINTS:
        raise InputError(f"{path}: a body has at most {MAX_JOINTS} joints, not {len(names)}")
    ours = our_names(names)
    if lacking := [joint for joint in ESSENTIAL if joint not in ours]:
        raise InputError(
            f"{path}: no joint has a name that is known to mean {' or '.join(lacking)}"
        )
    return ours


def find_layout(joints: Sequence[str], name: str = "custom") -> tuple[Layout, list[int]]:
    """The layout with these joints, and where in `joints` each of its own is."""
    known = (layout for layout in LAYOUTS.values() if sorted(layout.joints) == sorted(joints))
    layout = next(known, None) or Layout(name, tuple(joints))
    return layout, [joints.index(joint) for joint in layout.joints]
