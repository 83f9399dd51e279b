"""Rules that find actions of the arms. Lengths are arm lengths."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from scripts.corpus.intervals import (
    Mark,
    excursions,
    overlap,
    padded,
    runs,
    seconds,
    strokes,
    with_approach,
)
from scripts.corpus.motion import RATE, Motion, length, rate_of
from skeleton_drivers.examples import UNSURE

_LIFT = 0.25  # the least that counts as raising or lowering a hand
_STILL = 0.45  # arm lengths a second
_PAUSED, _HELD = 0.4, 0.7  # seconds, without the slowing at either end
_HANGING = -0.6


def _within(frames: slice, bounds: slice) -> slice:
    return slice(max(frames.start, bounds.start), min(frames.stop, bounds.stop))


def _raised(motion: Motion, height: float, gap: float) -> list[slice]:
    """Where a hand is above `height`, with its way up and down."""
    top = motion.rise.max(axis=1)
    found = strokes(top, _LIFT)
    return [with_approach(frames, found) for frames in runs(top > height, gap, shortest=0.2)]


def lifts(motion: Motion) -> Iterator[Mark]:
    """Unsure wherever a hand is raised from hanging."""
    return (Mark(UNSURE, frames) for frames in _raised(motion, _HANGING, gap=0.2))


def arm_doubts(motion: Motion) -> Iterator[Mark]:
    """Unsure wherever a hand is near shoulder height or above, or is quick."""
    quick = length(rate_of(motion.hands)).max(axis=1) > 2
    for frames in runs(quick | (motion.rise.max(axis=1) > -0.3), gap=1):
        yield Mark(UNSURE, padded(frames, 0.5, 0.5))


def bout(label: str, motion: Motion) -> Iterator[Mark]:
    """One span from where a hand first rises to where it last falls."""
    low, high = motion.rise.max(axis=1).min(), motion.rise.max()
    height = (low + high) / 2 if high - low > _LIFT else low - 1
    yield from (Mark(label, frames) for frames in _raised(motion, height, gap=np.inf))


def waves(label: str, motion: Motion) -> Iterator[Mark]:
    """A first sweep that comes all the way down is unsure, since so far it is a mere lift."""
    top = motion.rise.max(axis=1)
    for frames in _raised(motion, 0.1, gap=1.8):
        yield Mark(label if seconds(frames) > 1.5 else UNSURE, frames)
        swings = [sweep for sweep in excursions(top, 0.5) if overlap(sweep, frames)]
        if len(swings) > 1 and top[swings[0].stop] < -0.4:
            yield Mark(UNSURE, slice(frames.start, swings[1].start))


def beats(motion: Motion) -> Iterator[Mark]:
    """Two raised hands that swing from side to side wave. Pumping them is unsure."""
    yield from lifts(motion)
    for frames in runs(motion.rise.min(axis=1) > 0, gap=0.3, shortest=1):
        if all(len(strokes(across, 0.3)) >= 4 for across in motion.across[frames].T):
            yield Mark("wave_both", padded(frames, 0.3, 0.3))


def held_poses(motion: Motion) -> Iterator[Mark]:
    """Arms held up or level. A brief pause, or a pose between two of them, is unsure."""
    rise, out = motion.rise, motion.across * [-1, 1]
    still = length(rate_of(motion.hands, 0.12)) < _STILL
    clear = still & (motion.from_head > 0.62)
    alone = rise[:, ::-1] < -0.4
    found = strokes(rise.max(axis=1), _LIFT)

    def held(mask: NDArray[np.bool_], shortest: float) -> list[slice]:
        return [with_approach(frames, found) for frames in runs(mask, 0.2, shortest)]

    poses = {
        "hands_up": (clear & (rise > 0.5)).all(axis=1),
        "t_pose": (still & (np.abs(rise) < 0.22) & (out > 0.8)).all(axis=1),
        "raise_hand": (clear & alone & (rise > 0.7)).any(axis=1),
    }
    nearly = (clear & (rise > 0.2) & (out > 0.25) | still & (out > 0.75)).all(axis=1)
    nearly |= (clear & alone & (rise > 0.35)).any(axis=1)
    for mask in (nearly, *poses.values()):
        yield from (Mark(UNSURE, frames) for frames in held(mask, _PAUSED))
    for label, mask in poses.items():
        yield from (Mark(label, frames) for frames in held(mask, _HELD))


def drinks(motion: Motion) -> Iterator[Mark]:
    """A hand kept at its highest. Trackers put it too far from the mouth to go by distance."""
    top = motion.rise.max(axis=1)
    height = max(np.percentile(top, 90) - 0.2, -0.2)
    sips = runs(top > height, gap=0.6, shortest=0.6)
    if not sips:
        yield Mark(UNSURE, slice(0, len(motion)))
    yield from (Mark(UNSURE, padded(frames, 0.3, 0.3)) for frames in runs(top > -0.3, gap=0.5))
    found = strokes(top, 0.2)
    for frames in sips:
        yield Mark("drink", _within(with_approach(frames, found), padded(frames, 1, 1)))


def throws(motion: Motion) -> Iterator[Mark]:
    """A hand that goes above the shoulder and then quickly forwards. Any other lift is unsure."""
    yield from lifts(motion)
    hand = np.percentile(motion.rise, 95, axis=0).argmax()
    rise, thrust = motion.rise[:, hand], rate_of(motion.ahead[:, hand], 0.05)
    for frames in excursions(np.append(rise, -1), 0.5):
        if rise[frames].max() > 0 and thrust[frames].max() > 1.2:
            yield Mark("throw", slice(max(frames.start, frames.stop - 3 * RATE), frames.stop))


def punches(motion: Motion) -> Iterator[Mark]:
    """Each thrust of a fist. The guard around them is unsure."""
    yield from lifts(motion)
    thrusts = []
    for hand in (0, 1):
        reach = length(motion.hands[:, hand, ::2])
        for frames in excursions(reach, 0.2):
            peak = frames.start + int(reach[frames].argmax())
            if reach[peak] > 0.72 and motion.ahead[peak, hand] > 0.4:
                thrusts.append((peak, frames))
    thrusts.sort(key=lambda thrust: thrust[0])
    last = None
    for peak, frames in thrusts:
        if last is None or peak - last > 0.25 * RATE:
            start = frames.start if last is None else max(frames.start, (last + peak) // 2)
            yield Mark("punch", slice(start, frames.stop))
            last = peak


def swipes(motion: Motion) -> Iterator[Mark]:
    """Each level stroke outwards, which is how these sets' people swipe. The way back is unsure."""
    yield from lifts(motion)
    hand = int(np.percentile(motion.rise, 90, axis=0).argmax())
    rise, out = motion.rise[:, hand], motion.across[:, hand] * (2 * hand - 1)
    raised = _raised(motion, _HANGING, gap=0)
    for frames, change in strokes(out, 0.3):
        level = rise[frames] > max(np.median(rise[frames]) - 0.2, -0.7)
        if change > 0 and level.any() and np.ptp(out[frames][level]) > 0.55 and seconds(frames) < 2:
            whole = next((lift for lift in raised if overlap(lift, frames)), frames)
            most = padded(frames, 0.7, 0.5) if seconds(whole) < 5 else padded(frames, 0.1, 0.3)
            yield Mark(("swipe_left", "swipe_right")[hand], _within(whole, most))


def sweeps(motion: Motion) -> Iterator[Mark]:
    """A level arm that goes out once swipes, and one that goes to and fro waves."""
    hand = motion.rise.max(axis=0).argmax()
    high = motion.rise[:, hand] > motion.rise.max() - 0.35
    count = len(strokes(motion.across[high, hand], 0.45))
    if count == 1:
        return swipes(motion)
    return bout("wave" if count > 2 else UNSURE, motion)
