"""The real movement that the shipped model learns from, with spans in its labels.

The makers of the data sets say which class a recording shows. Rules on the skeleton's geometry say
where each action begins and ends, so the spans are model-labelled. PRECOG's are its maker's own.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from scripts.corpus.intervals import spans_of
from scripts.corpus.motion import Motion
from scripts.corpus.sets import SETS, marks
from skeleton_drivers import Example, Span
from skeleton_drivers.files import read_examples

__all__ = ["CREDITS", "SETS", "Labelled", "labelled"]

CREDITS = {
    "kard": "KARD, by Gaglio, Lo Re and Morana (doi 10.17632/k28dtm7tr6); CC BY 4.0, as a third "
    "party reports it",
    "precog": "PRECOG, by David Jardim (2016); MIT licence",
    "smartfall": "SmartFallMM, by Ngu's group at Texas State University; published for machine "
    "learning, and states no licence",
    "msrc12": "MSRC-12, by Fothergill, Mentis, Kohli and Nowozin (2012); asks for a citation, and "
    "no licence was seen",
    "mhad": "Berkeley MHAD, by Ofli et al., in the form of Lannan, Zhou and Fan (2022); BSD "
    "2-Clause for that form, and Berkeley's own terms were not seen",
    "cmu": "The CMU Graphics Lab's motion capture database (mocap.cs.cmu.edu); free for all uses",
    "uiprmd": "UI-PRMD, by the University of Idaho; PDDL, as a third party reports it",
}
_PARTS = {"mhad": ["Mocap"], "uiprmd": ["labels.csv", "incorrect.csv"]}
_MOTION_CAPTURE = ("mhad", "cmu")
_LOST_METRES = 1.0  # MHAD's depth tracker puts a joint that it has lost far from the body
_MOST_DROPPED_FRAMES = 3  # with more, its clip is out of step with the optical one


@dataclass(frozen=True, slots=True, eq=False)
class Labelled(Example):
    """A stream, with the makers' class of its recording, such as `sweep`. PRECOG's are `mixed`."""

    original_class: str = ""


def _label(name: str, example: Example) -> Labelled:
    original = "mixed" if name == "precog" else example.label or example.spans[0].label
    motion = Motion(example.recording, level=name in _MOTION_CAPTURE)
    spans = spans_of(marks(name, original, example, motion), len(motion))
    return Labelled(example.recording, spans=spans, person=example.person, original_class=original)


def _depth_form(optical: Labelled, depth: Example) -> Labelled:
    """MHAD's depth form holds the pelvis in place, so it borrows the optical path and spans."""
    recording = depth.recording.part(0, min(len(depth.recording), len(optical.recording)))
    true = optical.recording.joints[: len(recording)]
    path = true[:, :1] - recording.joints[:, :1]
    path[..., 1] = 0
    joints = recording.joints + path
    joints[np.linalg.norm(joints - true, axis=-1) > _LOST_METRES] = np.nan
    recording = replace(recording, joints=joints)
    end = recording.seconds
    spans = tuple(Span(s.label, s.start, min(s.end, end)) for s in optical.spans if s.start < end)
    return replace(optical, recording=recording, spans=spans)


def labelled(data: Path, name: str) -> list[Labelled]:
    """The streams of one of `SETS`, which lies in the folder of that name in `data`."""
    parts = [data / name / part for part in _PARTS.get(name, [""])]
    found = [_label(name, example) for part in parts for example in read_examples(part)]
    if name == "mhad":
        depth = read_examples(data / name / "D-Mocap")
        found += [
            _depth_form(optical, clip)
            for optical, clip in zip(found, depth, strict=True)
            if len(optical.recording) - len(clip.recording) <= _MOST_DROPPED_FRAMES
        ]
    return found
