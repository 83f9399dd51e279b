"""Tells whoever is teaching from the bystanders. People go by their numbers in events."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np

from recognizer.core.body import HEAD, LEFT_WRIST, NECK, RIGHT_WRIST, TORSO
from recognizer.core.compiled import Doubles, Floats
from recognizer.core.conduct import Conduct, ranked
from recognizer.core.track import LOST_AFTER
from skeleton_drivers import Recording
from skeleton_drivers.figure import to_standard

CLAIM_SECONDS = 1.0
"""For which a hand is held still above the head, to claim the takes."""

_PRESENT = 0.7  # of a take, for which its performer must be seen
_LATE = 0.3  # seconds into a take, by which its performer must be in view
_MOVES = 0.15  # metres; somebody who stands still sways and jitters by less
_STEADY_HAND = 0.06  # metres that a raised hand strays; a waving one goes farther
_ARM_UP = 0.2  # metres below the neck, above which a wrist is not at rest
_SMOOTHED = 5  # poses, whose median leaves out a tracker's jitter
_WRISTS = [LEFT_WRIST, RIGHT_WRIST]


class MissedTakeError(Exception):
    """The take is not kept, for the reason given."""


@dataclass(frozen=True, slots=True, eq=False)
class _Appearance:
    """One person's poses, (n, 15, 3) with NaN for what is missing, at `times`."""

    times: Doubles
    poses: Floats

    @property
    def seconds(self) -> float:
        gaps = np.diff(self.times)
        return float(gaps[gaps <= LOST_AFTER].sum())

    def conduct(self) -> Conduct:
        if len(self.poses) < 2 * _SMOOTHED:
            return Conduct.of([self.poses])
        windows = np.lib.stride_tricks.sliding_window_view(self.poses, _SMOOTHED, axis=0)
        return Conduct.of([np.sort(windows)[..., _SMOOTHED // 2]])  # NaN sorts last

    def moves(self) -> bool:
        reach, rise, stroll, _ = self.conduct()
        return max(reach, rise, stroll / 2) > _MOVES

    def holds_a_pose(self) -> bool:
        heights = self.poses[:, _WRISTS, 1] - self.poses[:, NECK, 1:2]
        return bool((heights > -_ARM_UP).any(axis=1).mean() > _PRESENT)

    def claims(self) -> bool:
        if self.seconds < _PRESENT * CLAIM_SECONDS:
            return False
        hands = self.poses[:, _WRISTS] - self.poses[:, HEAD, None]
        strays = np.linalg.norm(hands - np.median(hands, axis=0), axis=2)
        held = (hands[..., 1] > 0) & (strays < _STEADY_HAND)
        return bool((held.mean(axis=0) > 0.9).any())


def _appearances(footage: Recording) -> dict[int, _Appearance]:
    poses, times = to_standard(footage.layout, footage.joints), footage.row_times
    poses[~poses.any(axis=2)] = np.nan  # sensors write zeros for what they do not see
    seen = np.isfinite(poses[:, TORSO]).all(axis=1)
    rows = {body: seen & (footage.ids == body) for body in np.unique(footage.ids[seen]).tolist()}
    return {body: _Appearance(times[own], poses[own]) for body, own in rows.items()}


class Casting:
    """Decides whose takes a session records.

    Args:
        chosen: Whom the user has named.
        last: Who did the latest gesture before this session.
        newest: The highest number so far. A higher one came after the press, as from a keyboard.
        came_after: Whether one person appeared only after another was last seen.

    Attributes:
        chosen: Whoever was named, has claimed the takes, or has done one of them.
    """

    def __init__(
        self,
        chosen: int | None,
        last: int | None,
        newest: int,
        came_after: Callable[[int, int], bool],
    ) -> None:
        self.chosen = chosen
        self._last, self._newest, self._came_after = last, newest, came_after
        self._claiming: set[int] = set()

    def candidates(self, in_view: Collection[int]) -> list[int]:
        """Somebody who comes back has a new number, so any later arrival may be the chosen one."""
        if self.chosen is None:
            return [*in_view]
        if self.chosen in in_view:
            return [self.chosen]
        return [body for body in in_view if self._came_after(body, self.chosen)]

    def hear_claims(self, footage: Recording) -> bool:
        """Whether somebody has newly claimed the takes. A hand that stays up claims only once."""
        claiming = {body for body, each in _appearances(footage).items() if each.claims()}
        new, self._claiming = claiming - self._claiming, claiming
        if len(new) != 1:
            return False
        (self.chosen,) = new
        return True

    def likeliest(self, footage: Recording, idle: bool) -> int | None:
        """Who would be recorded, going by `footage` alone."""
        people = _appearances(footage)
        return self._first({body: people[body] for body in self.candidates(people)}, idle)

    def performer(self, footage: Recording, seconds: float, idle: bool) -> int:
        """Whose take of `seconds` this is. They become the chosen one."""
        people = _appearances(footage)
        candidates = {body: people[body] for body in self.candidates(people)}
        stayed = {
            body: each
            for body, each in candidates.items()
            if each.seconds >= _PRESENT * seconds and each.times[0] <= footage.times[0] + _LATE
        }
        if (body := self._first(stayed, idle)) is None:
            raise MissedTakeError("the performer went out of view")
        if not people[body].moves():
            latecomers = [candidates[other] for other in candidates.keys() - stayed.keys()]
            if any(each.times[-1] == footage.times[-1] for each in latecomers):
                raise MissedTakeError("somebody came in after the start")
            if not (idle or (len(candidates) == 1 and people[body].holds_a_pose())):
                raise MissedTakeError(
                    f"{f'person {body} never' if self.chosen else 'nobody'} moved"
                )
        self.chosen = body
        return body

    def _first(self, people: dict[int, _Appearance], idle: bool) -> int | None:
        conducts = {body: each.conduct() for body, each in people.items()}
        newcomer = min((body for body in people if body > self._newest), default=None)
        if idle:
            if newcomer is None and self._last in people:
                return self._last
            # Walking about is as good as any other movement to ignore.
            conducts = {body: each._replace(stroll=0) for body, each in conducts.items()}
        return next(iter(ranked(conducts, last=newcomer or self._last)), None)
