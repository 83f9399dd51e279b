"""A video file as a recording."""

from collections.abc import Iterator
from pathlib import Path

from skeleton_drivers.files.hints import Hints
from skeleton_drivers.frame import Frame
from skeleton_drivers.progress import progress_bar
from skeleton_drivers.video.file import VideoFile
from skeleton_drivers.video.networks import PoseNetworks
from skeleton_drivers.video.pose_model import find_pose_model
from skeleton_drivers.video.skeletons import SkeletonTracker


class VideoFrames:
    """The frames of a video, tracked as they are asked for and afresh for each iteration.

    Attributes:
        first: The time of the first frame.
        duration: Seconds from the first frame to the last.
    """

    first = 0.0

    def __init__(self, path: str | Path, hints: Hints) -> None:
        self._path = path
        self._hints = hints
        with VideoFile(path, hints.rate) as video:
            self.duration = video.duration()
        self._networks = PoseNetworks(find_pose_model(hints.pose_model))

    def __iter__(self) -> Iterator[Frame]:
        """With a progress bar, if there is a terminal."""
        with progress_bar() as progress:
            for frame in self.since(0):
                progress(Path(self._path).name, frame.time / (self.duration or 1))
                yield frame

    def since(self, start: float) -> Iterator[Frame]:
        """The frames from `start` seconds on."""
        tracker = SkeletonTracker(self._networks, self._hints.field_of_view, str(self._path))
        with VideoFile(self._path, self._hints.rate) as video:
            for time, picture in video.pictures(start):
                yield tracker.frame(time, picture)
