"""Square regions of a picture, which is what the networks look at."""

import math
from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]
"""(height, width, 3), red, green and blue."""

Points = NDArray[np.float64]

_MARGIN = 1.25  # the landmark network was trained on regions this much larger than the body


@dataclass(frozen=True, slots=True)
class Region:
    """A square in pixels, turned clockwise by `angle` radians about its centre `x`, `y`."""

    x: float
    y: float
    side: float
    angle: float = 0.0

    @classmethod
    def around(cls, hips: Points, top: Points) -> "Region":
        """Holds a body upright, given its hips and the point of its circle above the head."""
        across, down = (top - hips).tolist()
        x, y = hips.tolist()
        return cls(x, y, 2 * _MARGIN * math.hypot(across, down), math.atan2(across, -down))

    @property
    def rotation(self) -> Points:
        """(2, 2), which turns row vectors from the region's axes to the picture's."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return np.array([[cos, sin], [-sin, cos]])

    def to_pixels(self, points: Points) -> Points:
        """From (..., 2) points that run from 0 to 1 across the region."""
        return (points - 0.5) @ self.rotation * self.side + (self.x, self.y)

    def crop(self, picture: Picture, out: NDArray[np.float32], darkest: float) -> None:
        """Fills the square `out` with values from `darkest` to 1. Beyond the picture is black."""
        step = self.rotation * (self.side / len(out))
        first = self.to_pixels(np.full(2, 0.5 / len(out))) - 0.5
        _resample(picture, first, step, np.float32(darkest), out)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _resample(
    picture: Picture, first: Points, step: Points, darkest: np.float32, out: NDArray[np.float32]
) -> None:
    """Bilinear sampling of the grid that starts at `first`, with a `step` for column and row."""
    height, width = picture.shape[:2]
    gain = np.float32((1 - darkest) / 255)
    for row in range(out.shape[0]):
        for column in range(out.shape[1]):
            x = first[0] + column * step[0, 0] + row * step[1, 0]
            y = first[1] + column * step[0, 1] + row * step[1, 1]
            if not (0 <= x < width - 1 and 0 <= y < height - 1):
                for colour in range(3):
                    out[row, column, colour] = darkest
                continue
            left, top = np.uint32(x), np.uint32(y)  # unsigned, so that indexing needs no check
            right, bottom = np.uint32(left + 1), np.uint32(top + 1)
            across, down = np.float32(x - left), np.float32(y - top)
            for colour in range(3):
                upper = np.float32(picture[top, left, colour])
                lower = np.float32(picture[bottom, left, colour])
                upper += across * (np.float32(picture[top, right, colour]) - upper)
                lower += across * (np.float32(picture[bottom, right, colour]) - lower)
                out[row, column, colour] = darkest + gain * (upper + down * (lower - upper))
