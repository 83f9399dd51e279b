"""Turns pictures into frames. No picture gets further than this."""

import numpy as np

from skeleton_drivers.clock import SILENCE
from skeleton_drivers.frame import Frame
from skeleton_drivers.layouts import MEDIAPIPE
from skeleton_drivers.video import FIELD_OF_VIEW
from skeleton_drivers.video.landmarks import LANDMARKS
from skeleton_drivers.video.networks import Pose, PoseNetworks
from skeleton_drivers.video.placement import Placement
from skeleton_drivers.video.regions import Picture
from skeleton_drivers.video.tracking import Tracker


class SkeletonTracker:
    """Makes a `Frame` of each picture of one camera or video.

    Attributes:
        poses: The people of the latest picture, by id, as the networks saw them.
    """

    def __init__(
        self, networks: PoseNetworks, field_of_view: float | None = None, source: str = ""
    ) -> None:
        self.poses: dict[int, Pose] = {}
        self._tracker = Tracker(networks)
        self._field_of_view = field_of_view or FIELD_OF_VIEW
        self._source = source
        self._placements: dict[int, tuple[float, Placement]] = {}

    def frame(self, time: float, picture: Picture) -> Frame:
        """`time` is in seconds, and must rise."""
        poses = self.poses = self._tracker.track(time, picture)
        recent = {
            body: (seen, placement)
            for body, (seen, placement) in self._placements.items()
            if time - seen <= SILENCE
        }
        joints = np.empty((len(poses), LANDMARKS, 3), np.float32)
        states = np.empty((len(poses), LANDMARKS), np.uint8)
        for row, (body, pose) in enumerate(poses.items()):
            placement = recent[body][1] if body in recent else Placement(self._field_of_view)
            joints[row], states[row] = placement.place(time, pose, picture)
            recent[body] = time, placement
        self._placements = recent
        return Frame(time, MEDIAPIPE, tuple(poses), joints, self._source, states)
