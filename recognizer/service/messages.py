"""Events as other programs see them: a topic, and a map of plain types."""

import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, get_args

from recognizer.core.events import Event

VERSION = 1
DEFAULT_ADDRESS = "tcp://127.0.0.1:5556"
FAMILIES = "action", "body", "label", "posture", "status"
"""The first word of a topic and of a type. Each family counts its own `seq`."""

ACTION, BODY, LABEL, POSTURE, STATUS = FAMILIES

DEFAULT_TOPICS = (f"{ACTION}/", f"{BODY}/")
"""What a subscriber gets that names none."""

HISTORY_TOPICS = (*DEFAULT_TOPICS, f"{POSTURE}/")
"""All that happens, without the scores: what is logged, printed and sent as OSC."""

POSE_TOPIC = "pose/"
"""For outputs within the daemon only: each decision, with the person's `pose` as an array."""

_CLASSES = {kind.type: kind for kind in get_args(Event)}
_FIELDS = {name: tuple(field.name for field in fields(kind)) for name, kind in _CLASSES.items()}
_RUN_ID_BYTES = 6


@dataclass(frozen=True, slots=True)
class Message:
    """`topic` ends in `/`. msgpack and JSON can both hold `fields`."""

    family: str
    topic: str
    fields: dict[str, Any]


class Stamper:
    """Turns the events of one run into numbered messages. Each family's first `seq` is 1."""

    def __init__(self) -> None:
        self.run = os.urandom(_RUN_ID_BYTES).hex()
        self.latest = dict.fromkeys(FAMILIES, 0)

    def message(self, event: Event) -> Message:
        content = {name: getattr(event, name) for name in _FIELDS[event.type]}
        return self.stamp(event.type, content)

    def stamp(self, kind: str, content: Mapping[str, Any]) -> Message:
        """A message whose `type` is `kind`."""
        family = kind.partition(".")[0]
        self.latest[family] = seq = self.latest[family] + 1
        topic = f"{family}/{content['label']}/" if family == ACTION else f"{family}/"
        header = {"v": VERSION, "type": kind, "run": self.run, "seq": seq, "sent": time.time()}
        return Message(family, topic, {**header, **content})


def event_of(message: Mapping[str, Any]) -> Event | None:
    """The event that a decoded message tells of, or None for any other message.

    Fields that an older daemon does not send get their defaults.
    """
    kind = _CLASSES.get(message["type"])
    if kind is None:
        return None
    given = {name: message[name] for name in _FIELDS[kind.type] if name in message}
    tuples = {name: tuple(value) for name, value in given.items() if isinstance(value, list)}
    event: Event = kind(**given | tuples)
    return event
