"""Rules that find actions of the whole body. Lengths are leg lengths, unless in metres."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from scripts.corpus.intervals import Mark, excursions, padded, runs, seconds, strokes
from scripts.corpus.motion import ANKLES, RATE, Motion, Signal, length, rate_of, smooth
from skeleton_drivers.examples import UNSURE

_STEPPING, _WALKING, _RUNNING = 0.2, 0.4, 2.0  # metres a second
_FEW_STEPS, _WALK = 0.45, 1.1  # metres
_STOOP, _BOW, _BEND, _SQUAT_LEAN, _SEATED_THIGH = 25, 34, 40, 55, 45  # degrees
_FREE_FALL = 6.0  # metres a second squared, after smoothing; rising on tiptoe gives less
_LEANING_SECONDS = 0.3  # before the hips leave a seat, and after they reach it


def _sure(label: str, sure: bool | np.bool_, frames: slice) -> Mark:
    return Mark(label if sure else UNSURE, frames)


def walks(motion: Motion) -> Iterator[Mark]:
    """A walk goes on through a turn. A few steps, a shuffle and a run are unsure."""
    for frames in runs((motion.speed > _STEPPING) & (motion.stance > 0.75), gap=1.2):
        metres = float(length(np.ptp(motion.hips[frames, ::2], axis=0)))
        pace = np.median(motion.speed[frames])
        if metres > _FEW_STEPS:
            yield _sure("walk", metres > _WALK and _WALKING < pace < _RUNNING, frames)


def paces(motion: Motion) -> Iterator[Mark]:
    """From the first step to the last, in a recording that is known to show one walk."""
    return (Mark("walk", frames) for frames in runs(motion.speed > _STEPPING, gap=np.inf))


def sits(motion: Motion) -> Iterator[Mark]:
    """Sitting down and standing up, where every large change in the hips' height is one."""
    found = strokes(motion.hips[:, 1] / motion.leg, 0.15)
    gaps = [(b.frames.start - a.frames.stop) / RATE for a, b in pairwise(found)]
    leaning = np.minimum(np.array([np.inf, *gaps, np.inf]) / 2, _LEANING_SECONDS)
    for at, (frames, change) in enumerate(found):
        thighs = motion.thighs[frames].mean(axis=1)
        seated, standing = thighs[[0, -1] if change > 0 else [-1, 0]]
        if seated > standing + 10:
            sure = seated > standing + 20 and standing < _SEATED_THIGH and seconds(frames) < 4
            if change > 0:
                yield _sure("stand_up", sure, padded(frames, leaning[at], 0))
            else:
                yield _sure("sit_down", sure, padded(frames, 0, leaning[at + 1]))


def stoops(motion: Motion) -> Iterator[Mark]:
    """Unsure wherever somebody who stands leans well over."""
    for frames in runs((motion.lean > _BEND) & (motion.stance > 0.7), gap=0.5, shortest=0.2):
        yield Mark(UNSURE, padded(frames, 0.5, 0.5))


def bends(motion: Motion) -> Iterator[Mark]:
    """A bend that is shallow, long or cut off by the recording's ends is unsure."""
    drop = -motion.chest[:, 1] / motion.leg
    for frames, _ in strokes(drop, 0.15):
        if motion.lean[frames].max() > _STOOP and motion.stance[frames].max() > 0.8:
            yield Mark(UNSURE, frames)
    for frames in excursions(drop, 0.15):
        lean, upright = motion.lean[frames], motion.stance[frames.start] > 0.8
        if upright and lean.max() > _STOOP:
            deep = lean.max() > _BOW or np.ptp(drop[frames]) > 0.45
            whole = max(lean[0], lean[-1]) < _STOOP and seconds(frames) < 6
            yield _sure("bend", deep and whole, frames)


def squats(motion: Motion) -> Iterator[Mark]:
    """A shallow dip is unsure, as is a crouch with the trunk far over."""
    drop = -motion.hips[:, 1] / motion.leg
    yield from (Mark(UNSURE, frames) for frames, _ in strokes(drop, 0.12))
    for frames in excursions(drop, 0.12):
        upright = np.percentile(motion.lean[frames], 80) < _SQUAT_LEAN
        yield _sure("squat", np.ptp(drop[frames]) > 0.22 and upright, frames)


def _clearance(motion: Motion) -> Signal:
    """The lower ankle's height in metres above where it usually is."""
    lower: Signal = motion.poses[:, ANKLES, 1].min(axis=1)
    return lower - float(np.percentile(lower, 15))


def jumps(motion: Motion) -> Iterator[Mark]:
    """From the dip before both feet leave the floor to the dip on landing."""
    clearance, height = _clearance(motion), motion.hips[:, 1] / motion.leg
    found = strokes(height, 0.04)
    flights = [
        slice(up.frames.start, down.frames.stop)
        for up, down in pairwise(found)
        if up.change > 0 and down.frames.stop - up.frames.start < 1.4 * RATE
    ]
    pull = -rate_of(rate_of(motion.hips[:, 1], 0.03), 0.03)
    flights = [frames for frames in flights if clearance[frames].max() > 0.03]
    flights = [frames for frames in flights if pull[frames].max() > _FREE_FALL]
    flights = [frames for frames in flights if np.median(motion.kick[frames]) < 0.1]
    yield from (Mark(UNSURE, padded(frames, 0.6, 0.6)) for frames in flights)
    for at, frames in enumerate(flights):
        first = at == 0 or frames.start - flights[at - 1].stop > 0.6 * RATE
        last = at == len(flights) - 1 or flights[at + 1].start - frames.stop > 0.6 * RATE
        yield Mark("jump", padded(frames, 0.25 * first, 0.25 * last))


def kicks(motion: Motion) -> Iterator[Mark]:
    """A foot that leaves the other one, upwards. A slow or low one is unsure."""
    apart = length(np.diff(motion.poses[:, ANKLES], axis=1)[:, 0]) / motion.leg
    for frames in excursions(smooth(motion.kick + apart / 2, 0.12), 0.15):
        if (height := motion.kick[frames].max()) > 0.08:
            yield _sure("kick", height > 0.15 and seconds(frames) < 3, frames)


def falls(motion: Motion) -> Iterator[Mark]:
    """From losing balance to landing. Lying is background, and getting up is unsure."""
    height = motion.chest[:, 1] / motion.leg
    found = strokes(height, 0.3)
    drops = [stroke for stroke in found if stroke.change < 0]
    if not drops:
        yield Mark(UNSURE, slice(0, len(motion)))
        return
    frames, change = next((stroke for stroke in drops if stroke.change < -0.6), drops[0])
    soon = height[frames.start : frames.stop + RATE]
    landing = frames.start + int(np.argmax(soon < soon.min() + 0.06))
    frames = slice(frames.start, max(landing, frames.stop))
    for rising in runs(height[frames.stop :] > soon.min() + 0.15, gap=np.inf):
        start = frames.stop + rising.start
        stop = max(start, found[-1].frames.stop) if found[-1].change > 0.6 else len(motion)
        yield Mark(UNSURE, padded(slice(start, stop), 0.4, 0.5))
    down = motion.lean[frames.start : frames.stop + RATE].max() > 45
    yield _sure("fall", change < -0.6 and down, padded(frames, 0, 0.15))


def body_doubts(motion: Motion) -> Iterator[Mark]:
    """Unsure wherever the body does more than stand, in motion capture of unknown content."""
    moving = (motion.speed > _WALKING) | (motion.kick > 0.15) | (_clearance(motion) > 0.06)
    low = (motion.lean > 30) | (motion.stance < 0.8)
    for frames in runs(moving | low, gap=1):
        yield Mark(UNSURE, padded(frames, 0.4, 0.4))
