"""Follows people from picture to picture, and gives each an id."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, product

import numpy as np

from skeleton_drivers.video.landmarks import FACE, LIMBS, TRUNK, in_picture
from skeleton_drivers.video.networks import Pose, PoseNetworks
from skeleton_drivers.video.regions import Picture, Points, Region
from skeleton_drivers.video.smoothing import OneEuroFilter

MAX_PEOPLE = 4

# Bedding and shadows can pass for a person, but seldom with this much confidence. A track sums
# its confidence above it as evidence, and ends if that runs out before it is established.
_SURE = 0.6
_REPORTED, _ESTABLISHED = 0.15, 1.0

_SEARCH_INTERVAL = 0.25  # seconds between searches for newcomers, while somebody is followed
_MEMORY = 3.0  # seconds for which the id of a person who is out of sight is kept
_RETRY = 1.0  # seconds for which such a person is looked for where they should be
_COASTING = 1.0  # seconds for which they are taken to keep their speed
_VELOCITY_TIME, _COLOUR_TIME = 0.3, 1.0  # time constants of the running means, in seconds

# Distances are in body sizes: the side of a region, which is about 1.5 times a person's height.
_SAME_BODY = 0.06  # two poses that are nearer than this, on average, are of one person
_SAME_REGION = 0.1  # the landmark network finds the same person in regions as near as this
_NEAR = 0.3  # a person who is nearer than this to another may be partly hidden
_REACH, _REACH_RATE = 0.3, 0.4  # how far a person may be from their forecast: at once, a second
_COLOUR_WEIGHT = 4.0  # a change from black to white counts as this many times the whole reach
_OTHER_COLOURS = 0.2  # of that change: more means another person, once the track is in doubt

_ALONG = np.linspace(0.2, 0.8, 5)[:, None, None]


class Track:
    """One person: where they were last seen, how they move, and the colours of their clothes."""

    def __init__(self, time: float, pose: Pose, colours: Points) -> None:
        self.body: int | None = None  # the id, once there is evidence enough to report the person
        self.time = self._sure_time = time
        self.pose = pose
        self.colours = colours
        self.evidence = pose.confidence - _SURE
        self._velocity = np.zeros(2)
        self._alignment_filter = OneEuroFilter(min_cutoff=0.05, beta=20)
        self._region = Region.around(*self._alignment_filter(time, pose.alignment))

    def is_alive(self, time: float) -> bool:
        memory = _SEARCH_INTERVAL if self.body is None else _MEMORY
        return self.evidence >= 0 and time - self.time <= memory

    def forecast(self, time: float) -> Region:
        """Where the person should be, if they have kept their speed."""
        x, y = self._travel(time) + np.array([self._region.x, self._region.y])
        return replace(self._region, x=x, y=y)

    def cost(self, time: float, pose: Pose, colours: Points) -> float:
        """How unlikely it is that `pose` is this person's. Infinite if it cannot be."""
        unseen = time - self.time
        size = max(self._region.side, pose.region.side)
        strayed = math.dist(_centre(pose), _centre(self.pose) + self._travel(time)) / size
        strayed /= _REACH + _REACH_RATE * unseen
        changes = np.abs(colours - self.colours).mean(axis=1)
        compared = changes[~np.isnan(changes)]
        change = float(compared.mean()) if len(compared) else 0.0
        if strayed > 1 or (time - self._sure_time > _RETRY and change > _OTHER_COLOURS):
            return math.inf
        return strayed + _COLOUR_WEIGHT * change

    def update(self, time: float, pose: Pose, colours: Points, alone: bool) -> None:
        """Colours and speed are learnt only from a person who is `alone`, and so in full view."""
        elapsed = time - self.time
        if alone:
            velocity = (_centre(pose) - _centre(self.pose)) / elapsed
            self._velocity -= math.expm1(-elapsed / _VELOCITY_TIME) * (velocity - self._velocity)
        if alone and pose.confidence >= _SURE:
            known = np.where(np.isnan(self.colours), colours, self.colours)
            change = np.nan_to_num(colours - known)
            self.colours = known - math.expm1(-elapsed / _COLOUR_TIME) * change
        if pose.confidence >= _SURE:
            self._sure_time = time
        if self.evidence < _ESTABLISHED:
            self.evidence += pose.confidence - _SURE
        self.time, self.pose = time, pose
        alignment = self._alignment_filter(time, pose.alignment, pose.region.side)
        self._region = Region.around(*alignment)

    def _travel(self, time: float) -> Points:
        return self._velocity * min(time - self.time, _COASTING)


class Tracker:
    """Looks for each person where they should be, and now and then for newcomers."""

    def __init__(self, networks: PoseNetworks) -> None:
        self._networks = networks
        self._tracks: list[Track] = []
        self._bodies = count(1)
        self._searches = count()
        self._time = self._searched = -math.inf

    def track(self, time: float, picture: Picture) -> dict[int, Pose]:
        """Each person in `picture`, by id. `time` is in seconds, and must rise."""
        self._tracks = [track for track in self._tracks if track.is_alive(time)]
        poses: list[Pose] = []
        for region in self._regions(time, picture, poses):
            pose = self._networks.locate(picture, region)
            if pose is not None and in_picture(pose.pixels[TRUNK], picture).any():
                _add(pose, poses)
            if len(poses) == MAX_PEOPLE:
                break
        self._time = time
        self._assign(time, picture, poses)
        seen = [track for track in self._tracks if track.time == time]
        for track in seen:
            if track.body is None and track.evidence >= _REPORTED:
                track.body = next(self._bodies)
        return {track.body: track.pose for track in seen if track.body is not None}

    def _regions(self, time: float, picture: Picture, found: list[Pose]) -> Iterator[Region]:
        """Where to look. The caller adds to `found` between one region and the next."""
        followed = [track for track in self._tracks if track.time == self._time]
        for track in followed:
            yield track.forecast(time)
        if len(found) < max(1, len(followed)) or time - self._searched >= _SEARCH_INTERVAL:
            self._searched = time
            windows = _windows(picture)
            window = windows[next(self._searches) % len(windows)]
            for region in self._networks.detect(picture, window)[: 2 * MAX_PEOPLE]:
                if not any(_covers(pose, region) for pose in found):
                    yield region
        for track in self._tracks:
            if track not in followed and time - track.time <= _RETRY:
                region = track.forecast(time)
                if not any(_covers(pose, region) for pose in found):
                    yield region

    def _assign(self, time: float, picture: Picture, poses: list[Pose]) -> None:
        """Gives each pose to a track, the likeliest pair first, or starts a track for it."""
        colours = [_colours(picture, pose) for pose in poses]
        costs = {
            (track, index): track.cost(time, poses[index], colours[index])
            for track, index in product(self._tracks, range(len(poses)))
        }
        unclaimed = dict(enumerate(poses))
        for track, index in sorted(costs, key=lambda pair: (pair[0].body is None, costs[pair])):
            if costs[track, index] < math.inf and track.time < time and index in unclaimed:
                pose = unclaimed.pop(index)
                others = [other.forecast(time) for other in self._tracks if other is not track]
                alone = all(_apart(pose.region, other) > _NEAR for other in others)
                track.update(time, pose, colours[index], alone)
        for index, pose in unclaimed.items():
            if pose.confidence >= _SURE:
                self._tracks.append(Track(time, pose, colours[index]))


def _windows(picture: Picture) -> list[Region]:
    """The whole picture, in turn with each of the squares that cover it and show people larger."""
    height, width = picture.shape[:2]
    short, long = sorted((height, width))
    whole = Region(width / 2, height / 2, long)
    centres = np.linspace(short / 2, long - short / 2, math.ceil(1.5 * long / short - 0.5))
    squares = [
        Region(along, short / 2, short) if width > height else Region(short / 2, along, short)
        for along in centres.tolist()
    ]
    return [window for square in squares for window in (whole, square)]


def _centre(pose: Pose) -> Points:
    centre: Points = pose.pixels[TRUNK].mean(axis=0)
    return centre


def _apart(one: Region, other: Region) -> float:
    return math.hypot(one.x - other.x, one.y - other.y) / max(one.side, other.side)


def _covers(pose: Pose, region: Region) -> bool:
    """Whether looking in `region` would only find the person of `pose` again."""
    return pose.confidence >= _SURE and _apart(pose.region, region) < _SAME_REGION


def _add(pose: Pose, found: list[Pose]) -> None:
    """Adds `pose` to `found`. Of two looks at one person, the more confident is kept."""
    if all(pose.confidence > other.confidence for other in found if _same(pose, other)):
        found[:] = [*(other for other in found if not _same(pose, other)), pose]


def _same(one: Pose, other: Pose) -> bool:
    size = max(one.region.side, other.region.side)
    if min(one.confidence, other.confidence) < _SURE:  # its landmarks may be anywhere on the body
        return math.dist(_centre(one), _centre(other)) < _NEAR * size
    return any(
        math.dist(one.pixels[part].mean(axis=0), other.pixels[part].mean(axis=0))
        < _SAME_BODY * size
        for part in (FACE, TRUNK)
    )


def _colours(picture: Picture, pose: Pose) -> Points:
    """(parts, 3) from 0 to 1: the mean colour of each of `LIMBS`, or NaN if it is out of view."""
    starts, ends = pose.pixels[LIMBS[..., 0]], pose.pixels[LIMBS[..., 1]]
    points = starts + _ALONG[..., None] * (ends - starts)  # (along, parts, lines, 2)
    seen = in_picture(points, picture)
    columns, rows = np.moveaxis(np.where(seen[..., None], points, 0).astype(np.intp), -1, 0)
    sums = (picture[rows, columns] * seen[..., None]).sum(axis=(0, 2))
    counts = seen.sum(axis=(0, 2))[:, None]
    colours: Points = sums / np.where(counts, 255.0 * counts, np.nan)
    return colours
