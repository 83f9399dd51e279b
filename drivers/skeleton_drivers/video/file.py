"""Reads a video file, one picture at a time."""

import logging
import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

import av

from skeleton_drivers.errors import InputError
from skeleton_drivers.video.pictures import PictureConverter
from skeleton_drivers.video.regions import Picture

_TOLERANCE = 1.0  # seconds by which a sound video's clock may fall back, or its end come early
_LONGEST_GROUP = 10.0  # seconds between key frames; with no index, a seek may land after one
_DIGITS = 6  # times are whole microseconds
_USUAL_RATE = 30  # Hz, for a stream that states none

logger = logging.getLogger(__name__)


class VideoFile:
    """An open video, to be read once. Use it as a context manager.

    Args:
        rate: Pictures a second, in place of the video's own clock.
    """

    def __init__(self, path: str | Path, rate: float | None = None) -> None:
        self._path = path
        self._rate = rate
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
        self._tick = float(stream.time_base or 0)
        self._period = 1 / float(rate or stream.guessed_rate or _USUAL_RATE)
        self._damaged = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._container.close()

    def duration(self) -> float:
        """Seconds from the first picture to the last. It reads the file, but decodes nothing."""
        stamps = [packet.pts for packet in self._packets() if packet.size and not packet.is_discard]
        if not stamps:
            raise InputError(f"{self._path} is damaged: it holds no pictures")
        known = [stamp for stamp in stamps if stamp is not None]
        if self._rate or len(known) < len(stamps):
            return round((len(stamps) - 1) * self._period, _DIGITS)
        return round(float(max(known) - min(known)) * self._tick, _DIGITS)

    def pictures(self, start: float = 0.0) -> Iterator[tuple[float, Picture]]:
        """Each picture from `start` seconds on, with its seconds from the video's first."""
        convert = PictureConverter(float(self._stream.sample_aspect_ratio or 1))
        origin, latest = None, -math.inf
        if start and not self._rate and self._stream.start_time is not None:
            origin = self._stream.start_time * self._tick
        if origin is not None and start > _LONGEST_GROUP:
            with suppress(av.FFmpegError):  # if it cannot seek, it is decoded from its beginning
                earlier = origin + start - _LONGEST_GROUP
                self._container.seek(int(earlier / self._tick), stream=self._stream)
        for index, frame in enumerate(self._decode()):
            stamp = index * self._period if self._rate or frame.time is None else frame.time
            if origin is None:
                origin = stamp
            elif stamp - origin < latest - _TOLERANCE:  # the clock starts again in joined videos
                origin = stamp - latest - self._period
            if (time := round(stamp - origin, _DIGITS)) > latest:
                latest = time
                if latest >= start:
                    yield latest, convert(frame)
        if latest == -math.inf:
            raise InputError(f"{self._path} is damaged: none of its pictures can be decoded")
        stated = 0 if self._rate else (self._stream.duration or 0) * self._tick
        if self._damaged or (index + 1 < self._stream.frames and stated - latest > _TOLERANCE):
            logger.warning(
                "%s is damaged or cut short; what can be read of it is used, up to %.1f s",
                *(self._path, latest),
            )

    def _packets(self) -> Iterator["av.Packet[av.VideoStream]"]:
        try:
            yield from self._container.demux(self._stream)
        except av.FFmpegError:
            self._damaged = True

    def _decode(self) -> Iterator[av.VideoFrame]:
        for packet in self._packets():
            try:
                yield from self._stream.decode(packet)
            except av.FFmpegError:
                self._damaged = True
