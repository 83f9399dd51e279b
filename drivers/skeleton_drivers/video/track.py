"""One person, as the tracker remembers them from picture to picture."""

import math
from itertools import cycle

import numpy as np

from skeleton_drivers.video.landmarks import in_picture, on_limbs
from skeleton_drivers.video.networks import SURE, Pose
from skeleton_drivers.video.regions import Picture, Points, Region
from skeleton_drivers.video.smoothing import OneEuroFilter

# A track sums its poses' confidence above `SURE` as evidence. Once established, it stops counting.
_DISPROVED, _REPORTED, _ESTABLISHED = -0.15, 0.15, 0.5

_MEMORY = 3.0  # seconds for which the id of a person who is out of sight is kept
_SHORT_MEMORY = 0.3  # the same, with little evidence that it was a person
_UNBROKEN, _DOUBT = 1.0, 5.0  # colours must agree after this long without a pose, or a sure one
_COASTING = 1.0  # seconds for which a person who is out of sight is taken to keep their speed
_VELOCITY_TIME, _COLOUR_TIME = 0.3, 1.0  # time constants of the running means, in seconds

# Distances are in sides of a region, which is about 1.5 times a person's height.
_REACH, _REACH_RATE = 0.3, 0.4  # how far a person may be from their forecast: at once, a second
_MOST_RESIZING = 1.4  # a doubtful pose that is this many times larger or smaller is a misreading
_MOST_DRIFT = 1.15  # doubtful poses may make the region this many times larger or smaller
_COLOUR_WEIGHT = 4.0  # a change from black to white counts as this many times the whole reach
_OTHER_COLOURS = 0.2  # of that change: more means another person, once the track is in doubt

_GUESSED_ANGLES = math.pi / 2, -math.pi / 2, 0.0


class Track:
    """One person: where they were last seen, how they move, and the colours of their clothes."""

    def __init__(self, time: float, pose: Pose, colours: Points) -> None:
        self.body: int | None = None  # the id, once there is evidence enough to report the person
        self.time = self._sure_time = time
        self.pose = pose
        self._colours = colours
        self._evidence = pose.confidence - SURE
        self._side = pose.region.side  # of the latest confident pose
        self._velocity = np.zeros(2)
        self._guesses = cycle(_GUESSED_ANGLES)
        self._alignment_filter = OneEuroFilter(min_cutoff=0.05, beta=20)
        self._region = Region.around(*self._alignment_filter(time, pose.alignment))

    @property
    def is_credible(self) -> bool:
        return self._evidence >= _REPORTED

    def is_alive(self, time: float) -> bool:
        memory = _MEMORY if self.is_credible else _SHORT_MEMORY
        return self._evidence > _DISPROVED and time - self.time <= memory

    def forecast(self, time: float) -> Region:
        """Where the person should be, if they have kept their speed."""
        x, y = self._travel(time) + np.array([self._region.x, self._region.y])
        side = min(max(self._region.side, self._side / _MOST_DRIFT), self._side * _MOST_DRIFT)
        return Region(x, y, side, self._region.angle)

    def guess(self) -> Region:
        """Where a missing person was last seen, at another angle each time: they may be lying."""
        return Region(self._region.x, self._region.y, self._side, next(self._guesses))

    def cost(self, time: float, pose: Pose, colours: Points) -> float:
        """How unlikely it is that `pose` is this person's. Infinite if it cannot be."""
        unseen = time - self.time
        size = max(self._region.side, pose.region.side)
        strayed = math.dist(pose.centre, self.pose.centre + self._travel(time)) / size
        strayed /= _REACH + _REACH_RATE * unseen
        changes = np.abs(colours - self._colours).mean(axis=1)
        compared = changes[~np.isnan(changes)]
        change = float(compared.mean()) if len(compared) else 0.0
        resized = max(self._side, pose.region.side) / min(self._side, pose.region.side)
        if pose.confidence < SURE and (resized > _MOST_RESIZING or unseen > _UNBROKEN):
            return math.inf
        in_doubt = unseen > _UNBROKEN or time - self._sure_time > _DOUBT
        if strayed > 1 or (change > _OTHER_COLOURS and in_doubt):
            return math.inf
        return strayed + _COLOUR_WEIGHT * change

    def update(self, time: float, pose: Pose, colours: Points, alone: bool) -> None:
        """Colours and speed are learnt only from a person who is `alone`, and so in full view."""
        elapsed = time - self.time
        if alone:
            velocity = (pose.centre - self.pose.centre) / elapsed
            self._velocity -= math.expm1(-elapsed / _VELOCITY_TIME) * (velocity - self._velocity)
        if alone and pose.confidence >= SURE:
            known = np.where(np.isnan(self._colours), colours, self._colours)
            change = np.nan_to_num(colours - known)
            self._colours = known - math.expm1(-elapsed / _COLOUR_TIME) * change
        if pose.confidence >= SURE:
            self._sure_time, self._side = time, pose.region.side
        if self._evidence < _ESTABLISHED:
            self._evidence += pose.confidence - SURE
        self.time, self.pose = time, pose
        alignment = self._alignment_filter(time, pose.alignment, pose.region.side)
        self._region = Region.around(*alignment)

    def _travel(self, time: float) -> Points:
        return self._velocity * min(time - self.time, _COASTING)


def colours_of(picture: Picture, pose: Pose) -> Points:
    """(parts, 3) from 0 to 1: the mean colour of each part of the body, or NaN out of view."""
    points = on_limbs(pose.pixels)
    seen = in_picture(points, picture)
    columns, rows = np.moveaxis(np.where(seen[..., None], points, 0).astype(np.intp), -1, 0)
    sums = (picture[rows, columns] * seen[..., None]).sum(axis=(0, 2))
    counts = seen.sum(axis=(0, 2))[:, None]
    colours: Points = sums / np.where(counts, 255.0 * counts, np.nan)
    return colours
