"""Recordings together with what is done in them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from skeleton_drivers.errors import InputError
from skeleton_drivers.recording import Recording

BACKGROUND = "none"
"""The label of movement to stay silent on."""

UNSURE = "?"
"""The label of movement that is too close to call: an event there is neither right nor wrong."""

MAX_LABEL_LENGTH = 64


def check_label(label: str) -> str:
    """Returns `label` if it can stand in a topic, where `/` ends it."""
    if not 0 < len(label) <= MAX_LABEL_LENGTH:
        raise InputError(f"a label has 1 to {MAX_LABEL_LENGTH} characters, not {len(label)}")
    if "/" in label or not label.isprintable() or label != label.strip():
        raise InputError(
            f"the label {label!r} may hold no '/', no control character and no space at either end"
        )
    return label


def spelt_as(label: str, known: Sequence[str]) -> str:
    """The `known` label that differs only by letter case or between its words, else `label`."""

    def plain(name: str) -> str:
        return re.sub(r"[ _-]+", " ", name.casefold())

    alike = (name for name in known if plain(name) == plain(label))
    return label if label in known else next(alike, label)


@dataclass(frozen=True, slots=True)
class Span:
    """One performance, in seconds from its recording's first frame."""

    label: str
    start: float
    end: float


@dataclass(frozen=True, slots=True, eq=False)
class Example:
    """A cut clip, which has a `label`, or a stream, which is background outside its `spans`.

    Attributes:
        person: Who performs, by a name that holds across recordings.
        body: The recording's own id of the body that performs, if the labels name one.
    """

    recording: Recording
    label: str | None = None
    spans: tuple[Span, ...] = ()
    person: str | None = None
    body: int | None = None
