"""Each person's values under a small number, one to an OSC address, so that a patch can bind."""

import itertools
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, get_args
from urllib.parse import quote

from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import build_msg

from recognizer.core.body import LEFT_WRIST, RIGHT_WRIST, TORSO
from recognizer.core.events import ActionEnd, ActionStart, BodyLeave, Decision, Posture

MOST_BYTES = 1400  # of a datagram, so that no network splits it

_POSTURES = {None: 0, **{name: number for number, name in enumerate(get_args(Posture), 1)}}
_POINTS = [f"{point}{axis}" for point in ("", "left_hand/", "right_hand/") for axis in "xyz"]
_BUNDLE = OscBundleBuilder(IMMEDIATELY).build().dgram
_FLOAT, _SIZE = struct.Struct(">f"), struct.Struct(">i")
_CACHED = 2**16


@lru_cache(_CACHED)
def address_part(label: str) -> str:
    """OSC reserves the space and #*,?[]{} in an address."""
    return quote(label, safe="")


@lru_cache(_CACHED)
def _opening(address: str) -> bytes:
    """A bundle's element, but for its number. Building each anew would cost ten times as much."""
    datagram: bytes = build_msg(address, 0.0).dgram
    return _SIZE.pack(len(datagram)) + datagram[: -_FLOAT.size]


def bundles(values: Mapping[str, float]) -> Iterator[bytes]:
    """Datagrams that hold one message for each address."""
    bundle = _BUNDLE
    for address, value in values.items():
        element = _opening(address) + _FLOAT.pack(value)
        if len(bundle) + len(element) > MOST_BYTES:
            yield bundle
            bundle = _BUNDLE
        bundle += element
    if values:
        yield bundle


@dataclass(slots=True)
class _Slot:
    number: int
    action: dict[str, float] = field(default_factory=lambda: {"count": 0, "match": 0, "extent": 0})
    sent: dict[str, float] = field(default_factory=dict)


class Slots:
    """Gives each person the lowest free slot, from 1, and keeps it theirs until they leave."""

    def __init__(self) -> None:
        self._slots: dict[int, _Slot] = {}

    def values(self, message: Mapping[str, Any]) -> dict[str, float]:
        """What to send for a message, by address. A decision comes with its `pose`."""
        slot = self._slots.get(message["body"]) or self._take(message["body"])
        match message["type"]:
            case ActionStart.type:
                slot.action["count"] = message["count"]
            case ActionEnd.type:
                slot.action |= {name: message[name] or 0 for name in ("match", "extent")}
            case BodyLeave.type:
                return dict.fromkeys(self._slots.pop(message["body"]).sent, 0)
            case Decision.type:
                prefix, before = f"/person/{slot.number}/", slot.sent
                named = _decided(message) | slot.action
                slot.sent = {prefix + name: value for name, value in named.items()}
                return dict.fromkeys(before, 0) | slot.sent  # a swapped model's labels fall to 0
        return {}

    def _take(self, body: int) -> _Slot:
        taken = {slot.number for slot in self._slots.values()}
        self._slots[body] = _Slot(next(n for n in itertools.count(1) if n not in taken))
        return self._slots[body]


def _decided(decision: Mapping[str, Any]) -> dict[str, float]:
    pose = decision["pose"]
    points = pose[[TORSO, LEFT_WRIST, RIGHT_WRIST]]
    points[1:] -= pose[TORSO]
    return {
        "present": 1,
        "body": decision["body"],
        **dict(zip(_POINTS, points.ravel().tolist(), strict=True)),
        "posture": _POSTURES[decision["posture"]],
        **{f"score/{address_part(name)}": x for name, x in decision["scores"].items()},
        **{f"progress/{address_part(name)}": x for name, x in decision["progress"].items()},
    }
