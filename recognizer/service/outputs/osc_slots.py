"""Each person's values under a small number, one to an OSC address, so that a patch can bind."""

import itertools
import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, get_args
from urllib.parse import quote

import numpy as np
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import build_msg

from recognizer.core.body import LEFT_WRIST, RIGHT_WRIST, TORSO
from recognizer.core.events import ActionEnd, ActionStart, BodyLeave, Decision, Posture

MOST_BYTES = 1400  # of a datagram, so that no network splits it

_POSTURES = {None: 0, **{name: number for number, name in enumerate(get_args(Posture), 1)}}
_POINTS = [f"{point}{axis}" for point in ("", "left_hand/", "right_hand/") for axis in "xyz"]
_BUNDLE = OscBundleBuilder(IMMEDIATELY).build().dgram
_FLOAT, _SIZE = np.dtype(">f4"), struct.Struct(">i")
_CACHED = 2**16


@lru_cache(_CACHED)
def address_part(label: str) -> str:
    """OSC reserves the space and #*,?[]{} in an address."""
    return quote(label, safe="")


@lru_cache(_CACHED)
def _opening(address: str) -> bytes:
    """A bundle's element, but for its number."""
    datagram: bytes = build_msg(address, 0.0).dgram
    return _SIZE.pack(len(datagram)) + datagram[: -_FLOAT.itemsize]


class _Bundles:
    """Datagrams with one message for each address. They are laid out once, and then filled in."""

    def __init__(self, addresses: Iterable[str]) -> None:
        self.addresses = list(addresses)
        self._data, starts, places = bytearray(), list[int](), []
        for opening in map(_opening, self.addresses):
            if (
                not starts
                or len(self._data) + len(opening) + _FLOAT.itemsize - starts[-1] > MOST_BYTES
            ):
                starts.append(len(self._data))
                self._data += _BUNDLE
            self._data += opening
            places.append(len(self._data) // _FLOAT.itemsize)
            self._data += bytes(_FLOAT.itemsize)
        self._numbers, self._places = np.frombuffer(self._data, _FLOAT), np.array(places, np.intp)
        self._parts = [slice(*ends) for ends in itertools.pairwise([*starts, len(self._data)])]

    def holding(self, values: Sequence[float] | float) -> list[bytes]:
        self._numbers[self._places] = values
        data = bytes(self._data)
        return [data[part] for part in self._parts]


@dataclass(slots=True)
class _Slot:
    number: int
    count: int = 0
    match: float = 0
    extent: float = 0
    labels: tuple[str, ...] = ()
    bundles: _Bundles = field(default_factory=lambda: _Bundles(()))


class Slots:
    """Gives each person the lowest free slot, from 1, and keeps it theirs until they leave."""

    def __init__(self) -> None:
        self._slots: dict[int, _Slot] = {}

    def datagrams(self, message: Mapping[str, Any]) -> list[bytes]:
        """What to send for a message. A decision comes with its `pose`."""
        slot = self._slots.get(message["body"]) or self._take(message["body"])
        match message["type"]:
            case Decision.type:
                return _relabel(slot, tuple(message["scores"])) + _decided(slot, message)
            case ActionStart.type:
                slot.count = message["count"]
            case ActionEnd.type:
                slot.match, slot.extent = message["match"] or 0, message["extent"] or 0
            case BodyLeave.type:
                return self._slots.pop(message["body"]).bundles.holding(0)
        return []

    def _take(self, body: int) -> _Slot:
        taken = {slot.number for slot in self._slots.values()}
        self._slots[body] = _Slot(next(n for n in itertools.count(1) if n not in taken))
        return self._slots[body]


def _relabel(slot: _Slot, labels: tuple[str, ...]) -> list[bytes]:
    """Lays out the slot's bundles for `labels`. Those that a swapped model had fall to 0."""
    if labels == slot.labels:
        return []
    names = ["present", "body", *_POINTS, "posture"]
    names += [f"{kind}/{address_part(label)}" for kind in ("score", "progress") for label in labels]
    names += ["count", "match", "extent"]
    before, slot.labels = slot.bundles.addresses, labels
    slot.bundles = _Bundles(f"/person/{slot.number}/{name}" for name in names)
    kept = set(slot.bundles.addresses)
    return _Bundles(address for address in before if address not in kept).holding(0)


def _decided(slot: _Slot, decision: Mapping[str, Any]) -> list[bytes]:
    """In the order of `_relabel`'s names."""
    pose = decision["pose"]
    hands = pose[LEFT_WRIST] - pose[TORSO], pose[RIGHT_WRIST] - pose[TORSO]
    return slot.bundles.holding(
        [
            *(1, decision["body"], *pose[TORSO].tolist(), *hands[0].tolist(), *hands[1].tolist()),
            _POSTURES[decision["posture"]],
            *decision["scores"].values(),
            *decision["progress"].values(),
            *(slot.count, slot.match, slot.extent),
        ]
    )
