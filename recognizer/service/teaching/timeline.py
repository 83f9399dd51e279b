"""Events as spans of time, to be drawn."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from recognizer.core.events import ActionEnd, Event, Posture, PostureChange
from skeleton_drivers import Recording

DIGITS = 3  # milliseconds and millimetres


class PersonSpan(BaseModel):
    """Seconds from the first frame, for the person `body`."""

    body: int
    start: float
    end: float


class ActionSpan(PersonSpan):
    action: int
    label: str
    confidence: float


class PostureSpan(PersonSpan):
    label: Posture


class Timeline(BaseModel):
    """When each of the `people` is in view, and what they do."""

    seconds: float = 0.0
    people: list[PersonSpan] = []
    actions: list[ActionSpan] = []
    postures: list[PostureSpan] = []


def timeline_of(footage: Recording, events: Sequence[Event]) -> Timeline:
    """`footage` starts at the time 0. What goes beyond it is cut off."""
    seconds, times = footage.seconds, footage.row_times

    def span(body: int, start: float, end: float) -> dict[str, float]:
        first, last = np.clip([start, end], 0, seconds).round(DIGITS).tolist()
        return {"body": body, "start": first, "end": last}

    seen = {body: times[footage.ids == body] for body in np.unique(footage.ids).tolist()}
    ends = {body: float(own[-1]) for body, own in seen.items()}
    actions, postures = [], []
    for event in reversed(events):
        if isinstance(event, ActionEnd):
            told = {"action": event.action, "label": event.label, "confidence": event.confidence}
            actions.append(span(event.body, event.start, event.end) | told)
        elif isinstance(event, PostureChange):
            postures.append(span(event.body, event.time, ends[event.body]) | {"label": event.label})
            ends[event.body] = event.time
    return Timeline.model_validate(
        {
            "seconds": round(seconds, DIGITS),
            "people": [span(body, own[0], own[-1]) for body, own in seen.items()],
            "actions": sorted(actions, key=lambda action: action["start"]),
            "postures": postures[::-1],
        }
    )
