"""Heads turn features into named outputs. A later one may correct what an earlier one wrote.

`scores.py` and `performances.py` run at each pose. `templates.py` holds what the latter aligns
to, and `clips.py` labels whole clips.
"""

from typing import Any, Protocol

from recognizer.core.compiled import Bytes, Floats, Step
from recognizer.core.model import Arrays, Outputs


class Head(Protocol):
    @property
    def delay(self) -> float:
        """Seconds that it adds to the encoders' delay."""

    def initial_state(self) -> Any:
        """For a new person."""

    def bind(self, descriptor: Floats, features: Bytes, state: Any, outputs: Outputs) -> Step:
        """One person's step. `outputs` holds its last values, and the new ones of earlier heads."""

    def stored(self) -> Arrays:
        """Its weights, under names that no other encoder or head uses."""
