"""Who trains and who is tested, in each trial.

With `development`, only odd people appear, each left out in turn. Settings are chosen on that.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from benchmarks.common import examples, trains
from skeleton_drivers import Example, Span
from skeleton_drivers.examples import BACKGROUND

Fold = tuple[list[Example], list[Example]]

UTKINECT = {
    "sitDown": "sit_down",
    "standUp": "stand_up",
    "pickUp": "bend",
    "waveHands": "wave_both",
    "clapHands": "clap",
    "throw": "throw",
}
MSR = {
    **dict.fromkeys(["high_arm_wave", "horizontal_arm_wave"], "wave"),
    **dict.fromkeys(["forward_punch", "side_boxing"], "punch"),
    **dict.fromkeys(["forward_kick", "side_kick"], "kick"),
    **{name: name for name in ("bend", "drink", "walk", "sit_down", "stand_up")},
    "two_hand_wave": "wave_both",
    "hand_clap": "clap",
    "high_throw": "throw",
    "call_on_cellphone": "phone",
}
LOOKALIKES = (
    "hammer",
    "hand_catch",
    "draw_x",
    "draw_tick",
    "draw_circle",
    "tennis_swing",
    "golf_swing",
)
QUIET = "still", "writing", "talking_on_couch", "relaxing", "cooking", "working"
_TAGGED = 1.1  # seconds: from 0.6 before a tag to 0.5 after


@dataclass(frozen=True, eq=False)
class Trial:
    name: str
    folds: list[Fold]
    either_hand: bool = False


def odd(shown: Sequence[Example]) -> list[Example]:
    return [example for example in shown if trains(example.person)]


def even(shown: Sequence[Example]) -> list[Example]:
    return [example for example in shown if not trains(example.person)]


def each_left_out(shown: Sequence[Example]) -> list[Fold]:
    return [
        ([e for e in shown if e.person != person], [e for e in shown if e.person == person])
        for person in sorted({example.person for example in shown})
    ]


def strangers(name: str, development: bool) -> list[Fold]:
    shown = examples(name)
    return each_left_out(odd(shown)) if development else [(odd(shown), even(shown))]


def quarters(shown: Sequence[Example], development: bool) -> list[Fold]:
    """For the sets of which only odd people are at hand: 1, 5, 9... train, and 3, 7, 11... test."""
    first, third = ([e for e in shown if int(e.person) % 4 == rest] for rest in (1, 3))
    return each_left_out(first) if development else [(first, third)]


def _around_tags(stream: Example) -> Example:
    """MSRC-12 tags one moment of a gesture. Its reader's spans are the window for a hit, which
    holds much rest, so only the part around the tag is taught."""
    spans = (replace(span, start=max(span.start, span.end - _TAGGED)) for span in stream.spans)
    return replace(stream, spans=tuple(spans))


def streams(development: bool) -> list[Trial]:
    shown = odd(examples("utkinect")) if development else examples("utkinect")
    pairs = [([first], [second]) for first, second in zip(shown[::2], shown[1::2], strict=True)]
    msrc12 = quarters(examples("msrc12"), development)
    return [
        Trial("UTKinect, unseen people", strangers("utkinect", development)),
        Trial("PRECOG, unseen people", strangers("precog", development)),
        Trial("UTKinect, one take of each action", pairs),
        Trial("MSRC-12, unseen people", [([*map(_around_tags, a)], b) for a, b in msrc12]),
    ]


def clips(development: bool) -> list[Trial]:
    cad = odd(examples("cad60")) if development else examples("cad60")
    return [
        Trial("MSR Action3D", strangers("msr-action3d", development)),
        Trial("MSR Daily Activity", strangers("msr-daily", development)),
        Trial("CAD-60", each_left_out(cad), either_hand=True),
    ]


def _relabelled(stream: Example, labels: Mapping[str, str]) -> Example:
    """With its labels translated; any that `labels` lacks becomes background."""
    spans = (
        replace(span, label=labels[span.label]) for span in stream.spans if span.label in labels
    )
    return replace(stream, spans=tuple(spans))


def utkinect_for_shipped() -> list[Example]:
    return [_relabelled(example, UTKINECT) for example in examples("utkinect")]


def msr_for_shipped() -> list[Example]:
    """Each clip of a known action, as a stream that holds it once."""
    return [
        replace(clip, label=None, spans=(Span(MSR[clip.label], 0, clip.recording.seconds),))
        for clip in examples("msr-action3d") + examples("msr-daily")
        if clip.label in MSR
    ]


def msr_lookalikes() -> list[Example]:
    """The clips of MSR Action3D's gestures that the shipped model does not know."""
    clips = examples("msr-action3d")
    return [replace(clip, label=BACKGROUND) for clip in clips if clip.label in LOOKALIKES]


def quiet_life() -> list[Example]:
    return [replace(e, label=BACKGROUND) for e in examples("cad60") if e.label.startswith(QUIET)]
