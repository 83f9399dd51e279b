"""What the papers' encoders have in common."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from numpy.typing import NDArray

from recognizer.core.compiled import Floats
from recognizer.core.model import Arrays
from recognizer.core.sampling import stretched

Code = NDArray[Any]


class Encoder(ABC):
    """Reads poses in pieces of `span`, one piece every `hop` poses.

    Attributes:
        counts: A code is (width,) counts, and those of two runs add up. Otherwise it is
            (pieces, width), and they join end to end.
    """

    counts: ClassVar[bool] = False
    span: int
    hop: int
    width: int

    @abstractmethod
    def encode(self, poses: Floats) -> Code:
        """The code of (n, 15, 3) poses, which hold at least one whole piece."""

    def whole(self, poses: Floats) -> Code:
        """The code of a cut clip. One that is shorter than a piece is slowed down to fill it."""
        return self.encode(poses if len(poses) >= self.span else stretched(poses, self.span))

    def stored(self) -> Arrays:
        """What it has learned."""
        return {}
