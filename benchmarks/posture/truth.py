"""When people stand, sit and lie, from the makers' classes and the corpus's model-labelled spans.

The changes between postures, and whatever the classes leave open, are not scored.
"""

from collections.abc import Iterator
from itertools import pairwise

from skeleton_drivers import Example, Span
from skeleton_drivers.examples import UNSURE

_ON_FOOT = "jacket", "pick_up", "step_up", "sweep", "wave"  # some drink and wash while seated
_SEATED = "talking_on_couch", "relaxing_on_couch", "working_on_computer"
_BEFORE = {"sit_down": "standing", "stand_up": "sitting", "fall": "standing"}
_AFTER = {"sit_down": "sitting", "stand_up": "standing", "fall": "lying"}


def smartfall(example: Example, original_class: str) -> Iterator[Span]:
    seconds = example.recording.seconds
    if original_class in _ON_FOOT:
        yield Span("standing", 0, seconds)
    elif original_class in ("walk", "sit_and_stand") or original_class.startswith("fall"):
        yield from (Span("standing", s.start, s.end) for s in example.spans if s.label == "walk")
        changes = [span for span in example.spans if span.label in (*_AFTER, UNSURE)]
        for last, following in pairwise([Span("", 0, 0), *changes, Span("", seconds, seconds)]):
            postures = {_AFTER.get(last.label), _BEFORE.get(following.label)} - {None}
            if len(postures) == 1 and last.end < following.start:
                yield Span(str(postures.pop()), last.end, following.start)


def cad60(example: Example) -> Iterator[Span]:
    if example.label != "random":
        yield Span(
            "sitting" if example.label in _SEATED else "standing", 0, example.recording.seconds
        )
