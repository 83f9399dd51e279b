"""One gesture, taught from a person's takes but the last: whom it fires on."""

from collections.abc import Callable, Sequence
from statistics import fmean

from benchmarks.accuracy.trials import even, odd
from benchmarks.common import examples
from recognizer.archive import events_in
from recognizer.core.model import Model
from skeleton_drivers import Example

_TAKES = 3
_TEACHERS = 2  # of each gesture, who take turns


def _fires(model: Model, clips: Sequence[Example]) -> list[bool]:
    return [any(e.type == "action.start" for e in events_in(c.recording, model)) for c in clips]


def rates(train: Callable[[list[Example]], Model], development: bool) -> tuple[float, ...]:
    """On MSR Action3D: the teacher's last take, strangers, and the teacher's other gestures."""
    clips = (odd if development else even)(examples("msr-action3d"))
    own, strangers, others = [], [], []
    for turn, gesture in enumerate(sorted({clip.label for clip in clips})):
        done = [clip for clip in clips if clip.label == gesture]
        people = [clip.person for clip in done]
        able = sorted({person for person in people if people.count(person) >= _TAKES})
        for teacher in {able[(turn + step) % len(able)] for step in range(_TEACHERS)}:
            *takes, last = (clip for clip in done if clip.person == teacher)
            model = train(takes)
            own += _fires(model, [last])
            strangers += _fires(model, [clip for clip in done if clip.person != teacher])
            others += _fires(model, [c for c in clips if c.person == teacher and c not in done])
    return fmean(own), fmean(strangers), fmean(others)
