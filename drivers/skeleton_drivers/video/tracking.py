"""Follows people from picture to picture, and gives each an id."""

import math
from collections.abc import Iterator
from itertools import count, product

import numpy as np

from skeleton_drivers.video.background import Background
from skeleton_drivers.video.covering import box_around, covered_up
from skeleton_drivers.video.landmarks import FACE, TRUNK, in_picture
from skeleton_drivers.video.networks import SURE, Pose, PoseNetworks
from skeleton_drivers.video.regions import Picture, Region
from skeleton_drivers.video.track import Track, colours_of

MAX_PEOPLE = 4

_SEARCH_ROUND = 1.2  # seconds in which every window is searched, while nobody is missing
_CANDIDATES = 2  # detections that are looked at in one search
_RECHECK = 1.0  # seconds before a detection in the same place is looked at again
_BLINK = 0.25  # seconds after a sighting for which a doubtful pose there gets the benefit
_RETRY = 1.0  # seconds for which a missing person is looked for where they should be

# Distances are in sides of a region.
_SAME_BODY = 0.06  # two heads or trunks that are nearer than this are of one person
_SAME_REGION = 0.1  # the landmark network finds the same person in regions as near as this
_NEAR = 0.3  # a person who is nearer than this to another may be partly hidden


class Tracker:
    """Looks for each person where they should be, and now and then for newcomers."""

    def __init__(self, networks: PoseNetworks) -> None:
        self._networks = networks
        self._tracks: list[Track] = []
        self._background = Background()
        self._bodies = count(1)
        self._searches = count()
        self._checked: dict[Region, float] = {}  # recent detections, and when each was looked at
        self._time = self._searched = -math.inf

    def track(self, time: float, picture: Picture) -> dict[int, Pose]:
        """Each person in `picture`, by id. `time` is in seconds, and must rise."""
        self._tracks = [track for track in self._tracks if track.is_alive(time)]
        poses: list[Pose] = []
        for shown, region in self._looks(time, picture, poses):
            pose = self._networks.locate(shown, region)
            if pose is not None and self._is_person(time, pose, picture):
                _add(pose, poses)
            if len(poses) == MAX_PEOPLE:
                break
        self._time = time
        self._assign(time, picture, poses)
        self._background.learn(time, picture, [track.pose for track in self._tracks])
        seen = [track for track in self._tracks if track.time == time]
        for track in seen:
            if track.body is None and track.is_credible:
                track.body = next(self._bodies)
                self._background.forget(track.pose)
        return {track.body: track.pose for track in seen if track.body is not None}

    def _is_person(self, time: float, pose: Pose, picture: Picture) -> bool:
        if not in_picture(pose.pixels[TRUNK], picture).any():
            return False
        if pose.confidence >= SURE:
            return True
        recent = [track.pose.region for track in self._tracks if time - track.time <= _BLINK]
        continues = any(_apart(pose.region, region) < _NEAR for region in recent)
        return not self._background.explains(pose, picture, if_unknown=not continues)

    def _looks(
        self, time: float, picture: Picture, found: list[Pose]
    ) -> Iterator[tuple[Picture, Region]]:
        """Where to look. The caller adds to `found` between one look and the next."""
        followed = [track for track in self._tracks if track.time == self._time]
        for track in followed:
            others = [other.pose for other in followed if other is not track]
            yield covered_up(others, picture, track.pose), track.forecast(time)
        missing = len(found) < max(1, len(self._tracks))
        if missing:
            self._checked.clear()
        if missing or time - self._searched >= _SEARCH_ROUND / len(_windows(picture)):
            yield from self._search(time, picture, found)
        for track in self._tracks:
            regions = [track.guess()] if track.body and missing else []
            if track not in followed and time - track.time <= _RETRY:
                regions.insert(0, track.forecast(time))
            for region in regions:
                if len(found) < len(self._tracks) and _is_elsewhere(
                    region, [pose.region for pose in found]
                ):
                    yield covered_up(found, picture), region

    def _search(
        self, time: float, picture: Picture, found: list[Pose]
    ) -> Iterator[tuple[Picture, Region]]:
        """Runs the detector on the next window, and again for as long as that finds somebody."""
        self._searched = time
        self._checked = {region: at for region, at in self._checked.items() if time - at < _RECHECK}
        windows = _windows(picture)
        if self._time > -math.inf:  # the first picture gets them all
            windows = [windows[next(self._searches) % len(windows)]]
        for window in windows:
            known = -1
            while (sure := sum(pose.confidence >= SURE for pose in found)) > known:
                known, shown = sure, covered_up(found, picture)
                for region in self._networks.detect(shown, window)[:_CANDIDATES]:
                    taken = [pose.region for pose in found if pose.confidence >= SURE]
                    if _is_elsewhere(region, [*taken, *self._checked]):
                        self._checked[region] = time
                        yield shown, region

    def _assign(self, time: float, picture: Picture, poses: list[Pose]) -> None:
        """Gives each pose to a track, the likeliest pair first, or starts a track for it."""
        colours = [colours_of(picture, pose) for pose in poses]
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
            if pose.confidence >= SURE:
                self._tracks.append(Track(time, pose, colours[index]))


def _windows(picture: Picture) -> list[Region]:
    """The whole picture, and overlapping squares that cover it and show people larger."""
    height, width = picture.shape[:2]
    short, long = sorted((height, width))
    whole = Region(width / 2, height / 2, long)
    centres = np.linspace(short / 2, long - short / 2, math.ceil(1.5 * long / short - 0.5))
    squares = [
        Region(along, short / 2, short) if width > height else Region(short / 2, along, short)
        for along in centres.tolist()
    ]
    return [whole, *squares]


def _apart(one: Region, other: Region) -> float:
    return math.hypot(one.x - other.x, one.y - other.y) / max(one.side, other.side)


def _is_elsewhere(region: Region, others: list[Region]) -> bool:
    return all(_apart(region, other) > _SAME_REGION for other in others)


def _add(pose: Pose, found: list[Pose]) -> None:
    """Adds `pose` to `found`. Of two looks at one person, the more confident is kept."""
    if all(pose.confidence > other.confidence for other in found if _same(pose, other)):
        found[:] = [*(other for other in found if not _same(pose, other)), pose]


def _same(one: Pose, other: Pose) -> bool:
    size = max(one.region.side, other.region.side)
    weaker, stronger = sorted((one, other), key=lambda pose: pose.confidence)
    if weaker.confidence < SURE:  # it may be a misreading of any part of the other's body
        rows, columns = box_around(stronger)
        x, y = weaker.centre
        if rows.start <= y < rows.stop and columns.start <= x < columns.stop:
            return True
    return any(
        math.dist(one.pixels[part].mean(axis=0), other.pixels[part].mean(axis=0))
        < _SAME_BODY * size
        for part in (FACE, TRUNK)
    )
