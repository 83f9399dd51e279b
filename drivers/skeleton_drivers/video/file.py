"""Reads a video file, one picture at a time."""

import logging
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import av

from skeleton_drivers.errors import InputError
from skeleton_drivers.video.pictures import PictureConverter
from skeleton_drivers.video.regions import Picture

_SHORTFALL = 1.0  # seconds that the pictures may end before the stated length

logger = logging.getLogger(__name__)


class VideoFile:
    """An open video. Use it as a context manager.

    Attributes:
        duration: Its length in seconds, if it states one.
    """

    def __init__(self, path: str | Path) -> None:
        self._path = path
        try:
            # A playlist under a video's name could otherwise make FFmpeg use the network.
            self._container = av.open(Path(path).resolve(), options={"protocol_whitelist": "file"})
        except av.FFmpegError as error:
            raise InputError(
                f"{path} is damaged, unfinished or not a video: {error.strerror}"
            ) from error
        stream = self._container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or not stream.codec_context:
            self._container.close()
            if stream is None:
                raise InputError(f"{path} holds no video track")
            raise InputError(f"{path} needs a codec that PyAV lacks; convert it to H.264")
        self._stream = stream
        stream.thread_type = "AUTO"
        self.duration: float | None = None
        if stream.duration and stream.time_base:
            self.duration = float(stream.duration * stream.time_base)
        elif self._container.duration:
            self.duration = self._container.duration / av.time_base

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._container.close()

    def pictures(self, rate: float | None = None) -> Iterator[tuple[float, Picture]]:
        """Each picture with its seconds from the first, by the video's own clock or at `rate`."""
        convert = PictureConverter(float(self._stream.sample_aspect_ratio or 1))
        period = 1 / float(rate or self._stream.guessed_rate or 30)
        origin, latest, damaged = None, -math.inf, 0
        for index, frame in enumerate(self._decode()):
            if frame is None:
                damaged += 1
                continue
            stamp = index * period if rate or frame.time is None else frame.time
            if origin is None:
                origin = stamp
            elif stamp - origin < latest - _SHORTFALL:  # the clock starts again in joined videos
                origin = stamp - latest - period
            if stamp - origin > latest:
                latest = stamp - origin
                yield latest, convert(frame)
        if origin is None:
            raise InputError(f"{self._path} is damaged: none of its pictures can be decoded")
        promised = self._stream.frames
        if damaged or (promised and not rate and (self.duration or 0) - latest > _SHORTFALL):
            logger.warning(
                "%s is damaged or cut short; using the %d pictures that can be read, up to %.1f s",
                *(self._path, index + 1 - damaged, latest),
            )

    def _decode(self) -> Iterator[av.VideoFrame | None]:
        """Frames in order, with None in place of each that is damaged."""
        try:
            for packet in self._container.demux(self._stream):
                try:
                    yield from self._stream.decode(packet)
                except av.FFmpegError:
                    yield None
        except av.FFmpegError:
            yield None
