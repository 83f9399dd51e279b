"""Undoes a sensor's tilt, from the floor that it sees or the gravity that it feels."""

import numpy as np
from numpy.typing import NDArray

_SMOOTHING = 0.02  # the weight of each new estimate, since they jitter from frame to frame
_LENGTH_TOLERANCE = 0.1
_LOWEST_UP = -0.5  # towards upside down, the shortest turn that stands it up is ill defined


class Floor:
    """Turns points about the sensor so that y is up. Until a floor is seen, they stay as given.

    Attributes:
        y: The floor's height after that turn, in metres, once the sensor has told its own.
    """

    def __init__(self) -> None:
        self.y: float | None = None
        self._up: NDArray[np.float64] | None = None
        self._rotation = np.eye(3, dtype=np.float32)

    def see(self, normal: tuple[float, float, float], height: float = 0.0) -> None:
        """Takes the floor's unit normal, and the sensor's `height` above it if that is known.

        Any other vector means that no floor is in view.
        """
        seen = np.array(normal, np.float64)
        if not (abs(np.linalg.norm(seen) - 1) < _LENGTH_TOLERANCE and seen[1] > _LOWEST_UP):
            return
        if height > 0:
            self.y = -height if self.y is None else self.y - _SMOOTHING * (height + self.y)
        self._up = seen if self._up is None else self._up + _SMOOTHING * (seen - self._up)
        x, y, z = (self._up / np.linalg.norm(self._up)).tolist()
        k = 1 / (1 + y)  # the shortest rotation that takes (x, y, z) to (0, 1, 0)
        self._rotation[:] = (
            (1 - k * x * x, -x, -k * x * z),
            (x, y, z),
            (-k * x * z, -z, 1 - k * z * z),
        )

    def level(self, points: NDArray[np.float32]) -> NDArray[np.float32]:
        """`points` (..., 3) as a level sensor in the same place would see them."""
        return points @ self._rotation.T
