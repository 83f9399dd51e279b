"""Public data sets as their makers published them: which recording shows what, and who."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from skeleton_drivers.errors import InputError
from skeleton_drivers.examples import MAX_LABEL_LENGTH, Example, Span
from skeleton_drivers.files.dataset_files import (
    MHAD_NAME,
    SMARTFALL_NAME,
    UTKINECT_IDS_PER_SECOND,
    precog_table,
)
from skeleton_drivers.files.formats import read_recording
from skeleton_drivers.files.hints import Hints
from skeleton_drivers.files.text import number_rows, read_text
from skeleton_drivers.recording import Recording

KARD = """horizontal_arm_wave high_arm_wave two_hand_wave catch_cap high_throw draw_x draw_tick
    toss_paper forward_kick side_kick take_umbrella bend hand_clap walk phone_call drink sit_down
    stand_up"""
ACTION3D = """high_arm_wave horizontal_arm_wave hammer hand_catch forward_punch high_throw draw_x
    draw_tick draw_circle hand_clap two_hand_wave side_boxing bend forward_kick side_kick jogging
    tennis_swing tennis_serve golf_swing pick_up_and_throw"""
DAILY = """drink eat read_book call_on_cellphone write_on_paper use_laptop use_vacuum_cleaner
    cheer_up sit_still toss_paper play_game lie_down_on_sofa walk play_guitar stand_up sit_down"""
PRECOG = """right_punch left_punch front_right_kick front_left_kick side_right_kick side_left_kick
    back_fist elbow_strike"""
FLORENCE = "wave drink answer_phone clap tie_laces sit_down stand_up read_watch bow"
SMARTFALL = """drink pick_up jacket step_up sweep wash_hands wave walk sit_and_stand fall_backwards
    fall_forwards fall_left fall_right fall_turning"""
MSRC12 = """lift_arms duck push_right goggles wind_it_up shoot bow throw had_enough change_weapon
    beat_both kick"""
MHAD = """jump jumping_jacks bend punch wave_two_hands wave_one_hand clap throw sit_and_stand
    sit_down stand_up"""

_MSRC12_TICKS_PER_SECOND = 49_875_000
_MSRC12_BEFORE_TAG, _MSRC12_AFTER_TAG = 1.5, 0.5  # seconds
_MSRC12_DOUBLE_TAG = 0.2  # seconds within which a second tag marks the same gesture
_PRECOG_SHORTEST_ACTION = 5  # frames; shorter runs are flicker
_UTKINECT_CORRECTIONS = {("s03_e01", "push", "2556"): "3556"}

_Files = list[tuple[Path, re.Match[str]]]


def _class_name(path: Path, names: str, number: int) -> str:
    classes = names.split()
    if not 1 <= number <= len(classes):
        raise InputError(f"{path}: this set's classes are 1 to {len(classes)}, not {number}")
    return classes[number - 1]


def _main_body(recording: Recording) -> Recording:
    """Without the passers-by: only the body that is in view the longest."""
    ids, counts = np.unique(recording.ids, return_counts=True)
    if len(ids) < 2:
        return recording
    keep = recording.ids == ids[counts.argmax()]
    offsets = np.concatenate([[0], keep.cumsum()])[recording.offsets]
    states = None if recording.states is None else recording.states[keep]
    joints = recording.joints[keep]
    return replace(
        recording, offsets=offsets, ids=recording.ids[keep], joints=joints, states=states
    )


def _numbered_clips(names: str, files: _Files, hints: Hints) -> Iterator[Example]:
    listing = files[0][0].with_name("usable-clips.list")
    usable = set(read_text(listing).split()) if listing.exists() else None
    for path, name in files:
        if usable is None or name.groupdict().get("clip") in usable:
            label = _class_name(path, names, int(name["action"]))
            recording = _main_body(read_recording(path, hints))
            yield Example(recording, label, person=str(int(name["person"])))


def _precog(files: _Files, hints: Hints) -> Iterator[Example]:
    for path, name in files:
        recording = read_recording(path, hints)
        if not len(recording.ids):  # two files hold labels but only zeros for joints
            continue
        spans = []
        for action, run in groupby(enumerate(precog_table(path)[:, -1]), lambda row: row[1]):
            times = recording.times[[frame for frame, _ in run]].tolist()
            if action and len(times) >= _PRECOG_SHORTEST_ACTION:
                spans.append(Span(_class_name(path, PRECOG, int(action)), times[0], times[-1]))
        yield Example(recording, spans=tuple(spans), person=str(int(name["person"])))


def _utkinect(files: _Files, hints: Hints) -> Iterator[Example]:
    listing = files[0][0].with_name("actionLabel.txt")
    sections = re.split(r"(s\d+_e\d+)", read_text(listing))
    rate = hints.rate or UTKINECT_IDS_PER_SECOND
    actions = dict(zip(sections[1::2], sections[2::2], strict=True))
    for path, name in files:
        if name["take"] not in actions:
            raise InputError(f"{listing} has no labels for {path.name}")
        recording = read_recording(path, hints)
        origin = int(read_text(path).split(maxsplit=1)[0])
        spans = []
        for label, first, last in re.findall(r"(\w+): *(\d+) +(\d+)", actions[name["take"]]):
            ids = _UTKINECT_CORRECTIONS.get((name["take"], label, first), first), last
            spans.append(Span(label, *((int(i) - origin) / rate for i in ids)))
        spans.sort(key=lambda span: span.start)
        yield Example(recording, spans=tuple(spans), person=str(int(name["person"])))


def _msrc12_tags(path: Path) -> list[float]:
    """The tagged moments of a recording, in seconds from its first frame."""
    listing = path.with_suffix(".tagstream")
    if not listing.exists():
        raise InputError(f"{path} has no {listing.name} beside it")
    origin = int(read_text(path).split(maxsplit=1)[0]) / 1e6
    ticks = np.array(re.findall(r"^(\d+);", read_text(listing), re.MULTILINE), np.float64)
    tags = np.sort(ticks) / _MSRC12_TICKS_PER_SECOND - origin
    return [float(tag) for tag in tags[np.diff(tags, prepend=-np.inf) > _MSRC12_DOUBLE_TAG]]


def _msrc12(files: _Files, hints: Hints) -> Iterator[Example]:
    for path, name in files:
        recording = read_recording(path, hints)
        if not len(recording.ids):  # one file holds only zeros for joints
            continue
        label = _class_name(path, MSRC12, int(name["action"]))
        spans, end = [], 0.0
        for tag in _msrc12_tags(path):
            start = max(tag - _MSRC12_BEFORE_TAG, end)
            end = min(tag + _MSRC12_AFTER_TAG, recording.seconds)
            if start < end:
                spans.append(Span(label, start, end))
        yield Example(recording, spans=tuple(spans), person=str(int(name["person"])))


def _mhad(files: _Files, hints: Hints) -> Iterator[Example]:
    forms = {name["form"]: path for path, name in files}
    if len(forms) > 1:
        raise InputError(
            f"Berkeley MHAD holds each clip twice, as {forms['mocap']} (optical) and "
            f"{forms['kinect']} (depth) show; give a folder with one form, Mocap or D-Mocap"
        )
    return _numbered_clips(MHAD, files, hints)


def _words(description: str) -> str:
    return "_".join(re.findall(r"\w+", description))


def _cmu(files: _Files, hints: Hints) -> Iterator[Example]:
    listing = files[0][0].with_name("index.csv")
    rows = list(csv.reader(read_text(listing).splitlines())) if listing.exists() else []
    if rows[:1] != [["file", "description"]]:  # other people number their files so too
        return
    descriptions = {row[0]: " ".join(row[1:]) for row in rows if row}
    for path, name in files:
        if not (label := _words(descriptions.get(path.name, "")).lower()[:MAX_LABEL_LENGTH]):
            raise InputError(f"{listing} has no description of {path.name}")
        yield Example(read_recording(path, hints), label, person=str(int(name["person"])))


def _cad60(files: _Files, hints: Hints) -> Iterator[Example]:
    for listing, _ in files:
        person = listing.parent.name.removeprefix("data")
        for stem, words in re.findall(r"^(\d+),([^,\n]+)", read_text(listing), re.MULTILINE):
            recording = read_recording(listing.with_name(f"{stem}.txt"), hints)
            yield Example(recording, _words(words), person=person)


def _florence(files: _Files, hints: Hints) -> Iterator[Example]:
    """One table holds every clip. Its rows start with the clip, the person and the class."""
    path, _ = files[0]
    whole = read_recording(path, hints)
    numbers = number_rows(path, path.read_bytes(), 3 + 15 * 3)[:, :3].astype(int)
    starts = np.flatnonzero(np.diff(numbers[:, 0], prepend=-1)).tolist()
    for first, end in pairwise([*starts, len(numbers)]):
        clip, (_, person, action) = whole.part(first, end), numbers[first]
        clip = replace(clip, times=clip.times - clip.times[0])
        yield Example(clip, _class_name(path, FLORENCE, action), person=str(person))


def _named_clips(files: _Files, hints: Hints) -> Iterator[Example]:
    for path, name in files:
        recording = _main_body(read_recording(path, hints))
        if len(recording.ids):  # some of NTU's files hold nobody
            yield Example(recording, name["action"], person=name["person"].lstrip("0"))


_CLIP = r"(?P<clip>a(?P<action>\d\d)_s(?P<person>\d\d)_e\d\d)"
_SETS: dict[str, Callable[[_Files, Hints], Iterator[Example]]] = {
    rf"{_CLIP}_realworld\.txt": partial(_numbered_clips, KARD),
    rf"{_CLIP}_skeleton3D\.txt": partial(_numbered_clips, ACTION3D),
    rf"{_CLIP}_skeleton\.txt": partial(_numbered_clips, DAILY),
    r"Seq\d_(?P<person>\d+)\.csv": _precog,
    r"joints_(?P<take>s(?P<person>\d\d)_e\d\d)\.txt": _utkinect,
    r"activityLabel\.txt": _cad60,
    r"HDM_(?P<person>[a-z]+)_(?P<action>\w+)_\d+_120\.amc": _named_clips,
    r"S\d{3}C\d{3}P(?P<person>\d{3})R\d{3}(?P<action>A\d{3})\.skeleton": _named_clips,
    r"Florence_dataset_WorldCoordinates\.txt": _florence,
    SMARTFALL_NAME: partial(_numbered_clips, SMARTFALL),
    r"P\d_\d_(?P<action>\d+)A?_[pP](?P<person>\d+)\.csv": _msrc12,
    MHAD_NAME: _mhad,
    r"(?P<person>\d{2,3})_\d{2,3}\.csv": _cmu,
}
_PLACES = ("*", "amc/*", "data*/activity*", "skeleton/S*", "*/skeleton/S*", "*Mocap/K*.mat")


def read_dataset(folder: Path, hints: Hints) -> list[Example]:
    """The examples of the data set in `folder`, known by its file names; none if it is not one."""
    paths = sorted(path for place in _PLACES for path in folder.glob(place))
    for pattern, reader in _SETS.items():
        if files := [(path, name) for path in paths if (name := re.fullmatch(pattern, path.name))]:
            return list(reader(files, hints))
    return []
