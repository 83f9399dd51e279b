"""Reads and writes short videos."""

from fractions import Fraction
from itertools import islice

import av
import numpy as np

from skeleton_drivers.video.file import VideoFile


def pictures(path, first=0, last=None, step=1):
    with VideoFile(path) as video:
        return [picture for _, picture in islice(video.pictures(), first, last, step)]


def noise(count):
    return list(np.random.default_rng(0).integers(0, 256, (count, 48, 64, 3), np.uint8))


def write_video(path, shown, times=None, rotation=0, hflip=False, **options):
    """`times` are in seconds; by default the rate is 15 Hz. `options` are the container's."""
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream("libx264", 15, {"preset": "ultrafast", "g": "10"})
        stream.codec_context.height, stream.codec_context.width = shown[0].shape[:2]
        stream.time_base = stream.codec_context.time_base = Fraction(1, 3000)
        if rotation or hflip:
            stream.set_display_rotation(rotation, hflip=hflip)
        for index, picture in enumerate(shown):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame.pts = round(3000 * (times[index] if times else index / 15))
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
