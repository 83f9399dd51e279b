"""A camera as a sensor."""

import threading
from collections import deque
from collections.abc import Callable
from time import perf_counter, sleep

import av
from av.container import InputContainer

from skeleton_drivers.files.hints import Hints
from skeleton_drivers.frame import Frame
from skeleton_drivers.sensors.device import DeviceError, SensorSource
from skeleton_drivers.video.cameras import open_camera
from skeleton_drivers.video.networks import PoseNetworks
from skeleton_drivers.video.pictures import PictureConverter
from skeleton_drivers.video.pose_model import find_pose_model
from skeleton_drivers.video.skeletons import SkeletonTracker

_PATIENCE = 10.0  # seconds without a picture after which the camera is opened again
_WAIT, _POLL, _CLOSING = 0.1, 0.005, 0.5  # seconds


class WebcamSource(SensorSource):
    """Camera `number`. A wrong pose model is refused at once, and a missing camera waited for."""

    def __init__(self, name: str, number: int, hints: Hints) -> None:
        networks = PoseNetworks(find_pose_model(hints.pose_model))

        def connect() -> Webcam:
            tracker = SkeletonTracker(networks, hints.field_of_view)
            return Webcam(lambda: open_camera(number), tracker, self._count_dropped)

        super().__init__(name, connect, _PATIENCE)

    def _count_dropped(self) -> None:
        self.dropped += 1


class Webcam:
    """A `Device` that tracks the newest picture only.

    A thread of its own opens the camera and drains it, so that no picture waits in a queue while
    another is tracked, and a camera that hangs holds nothing up.
    """

    def __init__(
        self,
        connect: Callable[[], InputContainer],
        tracker: SkeletonTracker,
        on_drop: Callable[[], None],
    ) -> None:
        self._tracker = tracker
        self._on_drop = on_drop
        self._convert = PictureConverter()
        self._newest: deque[tuple[float, av.VideoFrame]] = deque(maxlen=1)
        self._news = threading.Condition()
        self._failure: str | None = None
        self._closed = False
        self._thread = threading.Thread(
            target=self._capture, args=[connect], name="camera", daemon=True
        )
        self._thread.start()

    def read(self) -> Frame | None:
        with self._news:
            if not self._news.wait_for(lambda: self._newest or self._failure, _WAIT):
                return None
            if not self._newest:
                raise DeviceError(self._failure)
            time, frame = self._newest.pop()
        return self._tracker.frame(time, self._convert(frame))

    def explain(self) -> str:
        return "the camera sends no pictures; check its cable, and that no other program has it"

    def close(self) -> None:
        self._closed = True
        self._thread.join(_CLOSING)

    def _capture(self, connect: Callable[[], InputContainer]) -> None:
        failure = "the camera stopped; it may have been unplugged"
        try:
            with connect() as camera:
                self._drain(camera)
        except DeviceError as error:
            failure = str(error)
        except av.FFmpegError as error:
            failure += f" ({error.strerror})"
        with self._news:
            self._failure = failure
            self._news.notify()

    def _drain(self, camera: InputContainer) -> None:
        """Pictures are timed as they arrive, since cameras' own clocks repeat and start again."""
        while not self._closed:
            try:
                for frame in camera.decode(video=0):
                    with self._news:
                        if self._newest:
                            self._on_drop()
                        self._newest.append((perf_counter(), frame))
                        self._news.notify()
                    if self._closed:
                        break
                return
            except (av.BlockingIOError, av.InvalidDataError):  # none is ready, or one is garbled
                sleep(_POLL)
