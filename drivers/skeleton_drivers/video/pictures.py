"""Turns a decoded video frame into a picture as a player would show it."""

import numpy as np
from av import VideoFrame
from av.video.reformatter import VideoReformatter

from skeleton_drivers.video.regions import Picture

_LONGEST_SIDE = 1280  # pixels; the networks see far fewer, and more would only cost time


class PictureConverter:
    """Makes one stream's pictures upright and RGB, with square pixels, and no larger than needed.

    Args:
        pixel_aspect: The width of the stream's pixels, over their height.
    """

    def __init__(self, pixel_aspect: float = 1.0) -> None:
        self._pixel_aspect = pixel_aspect
        self._reformatter = VideoReformatter()

    def __call__(self, frame: VideoFrame) -> Picture:
        size = np.array([frame.width * self._pixel_aspect, frame.height])
        size *= min(1, _LONGEST_SIDE / size.max())
        width, height = (2 * np.ceil(size / 2 - 0.4)).astype(int).clip(2).tolist()
        rgb = self._reformatter.reformat(frame, width, height, "rgb24", threads=1)
        picture = np.asarray(rgb.to_ndarray(), np.uint8)
        matrix = frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return picture
        # Phones store the sensor's rows as they come, with a matrix that turns or flips them.
        (a, b, _), (c, d, _), _ = np.frombuffer(bytes(matrix), np.int32).reshape(3, 3).tolist()
        if abs(b) > abs(a):
            picture, a, d = picture.swapaxes(0, 1), c, b
        return picture[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
