"""What the recognizer sees now, for a display."""

import asyncio
import math
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import dataclass
from time import perf_counter, time
from typing import Literal, TypedDict
from weakref import WeakValueDictionary

import numpy as np
from pydantic_core import to_json

from recognizer.core.events import Position, Posture
from recognizer.core.person import Person
from recognizer.service.engine import BusyError, Engine

RATE = 30
"""Views a second, at most."""

PEOPLE_A_SECOND = 1200
"""In a crowd the views come more slowly, so that watching takes a bounded share of a core."""


class _PersonView(TypedDict):
    source: str
    body: int
    position: Position
    label: str | None
    scores: dict[str, float]
    pose: list[list[float]]
    joints: tuple[str, ...]
    posture: Posture | None
    progress: dict[str, float]
    latest: str | None
    count: int
    match: float | None
    extent: float | None


class _View(TypedDict):
    type: Literal["view"]
    sent: float
    model: str
    thresholds: dict[str, float]
    people: list[_PersonView]


@dataclass(eq=False)
class _Shared:
    """The latest view of one source, or of all."""

    text: str = ""
    people: int = 0
    stale_at: float = -math.inf


class LiveView:
    """A view is made only when somebody asks, and is shared by all who watch the same."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._making = asyncio.Lock()
        self._watched: WeakValueDictionary[str | None, _Shared] = WeakValueDictionary()

    async def watch(self, source: str | None) -> AsyncGenerator[str, None]:
        """Each as JSON. A slow watcher skips views."""
        shared = self._watched.setdefault(source, _Shared())
        shown = shared.text
        while True:
            async with self._making:
                if (began := perf_counter()) >= shared.stale_at:
                    with suppress(BusyError):
                        shared.text, shared.people = await asyncio.to_thread(self._make, source)
                    people = sum(each.people or 1 for each in self._watched.values())
                    shared.stale_at = began + max(1 / RATE, people / PEOPLE_A_SECOND)
            if shared.text is not shown:
                yield (shown := shared.text)
            await asyncio.sleep(shared.stale_at - perf_counter())

    def _make(self, source: str | None) -> tuple[str, int]:
        """The view, and how many people it holds."""
        with self._engine.turn() as recognizer:
            model, thresholds = recognizer.model, recognizer.thresholds
            people = recognizer.people(source)
        view = _View(
            type="view",
            sent=time(),
            model=model.name,
            thresholds=thresholds,
            people=[_person_view(person) for person in people],
        )
        return to_json(view, inf_nan_mode="null").decode(), len(people)


def _person_view(person: Person) -> _PersonView:
    return _PersonView(
        source=person.source,
        body=person.body,
        position=person.position,
        label=person.label,
        scores={label: round(score, 3) for label, score in person.scores.items()},
        pose=person.pose.astype(np.float64).round(3).tolist(),
        joints=person.joints,
        posture=person.posture,
        progress={label: round(share, 3) for label, share in person.progress.items()},
        latest=person.latest,
        count=person.count,
        match=person.match,
        extent=person.extent,
    )
