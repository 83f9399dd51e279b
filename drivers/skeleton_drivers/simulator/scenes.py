"""Simulated recordings with their true labels: scripted movements, and background life."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from skeleton_drivers.errors import InputError
from skeleton_drivers.examples import Example, Span
from skeleton_drivers.recording import Recording
from skeleton_drivers.simulator.checks import check_ranges
from skeleton_drivers.simulator.performer import Hand, Performer, Point
from skeleton_drivers.simulator.pose import Floats
from skeleton_drivers.simulator.repertoire import ACTIONS, GESTURES, PASTIMES
from skeleton_drivers.simulator.simulation import SOURCE

_MOVEMENTS = ACTIONS + GESTURES + PASTIMES
_SCENE_SECONDS = 20
_SEATED_SHARE = 0.4
_ROOM_CORNERS = (-1.6, 1.6), (1.6, 4.2)
_SHORTEST_WALK_METRES = 1.2
_STEP_METRES = 0.12
_HEADING_DEGREES = 45
_TURNING_SHARE = 0.3
_WALKING_UP_SHARE = 0.6
_HABITS = ("pastime", "settle", "wait", "step", "walk")
_STANDING_ODDS = np.cumsum([0.5, 0.15, 0.12, 0.13, 0.1])
_SEATED_ODDS = np.cumsum([0.6, 0.22, 0.18])


def perform(
    script: Sequence[str],
    *,
    seed: int,
    rate: float = 30.0,
    hand: Hand = "right",
    speed: float = 1.0,
    rest: float = 1.5,
    position: Point = (0.0, 2.5),
    heading: float = 0.0,
    seated: bool = False,
    varied: bool = False,
) -> Example:
    """A stream of one person who does each movement of `script`, with a `Span` for each.

    Where a movement needs it, they first sit down or stand up, which has its own span.
    After a fall they lie until the next movement, and getting up for it is an unsure span.

    Args:
        script: Names from `ACTIONS`, `GESTURES` and `PASTIMES`. Pastimes get no span.
        seed: Chooses the person and how they move.
        rate: Frames a second.
        hand: The hand or foot that leads; `either` chooses anew each time.
        speed: 2 is twice as fast as usual.
        rest: Seconds before, between and after the movements.
        position: x and z in metres.
        heading: Degrees to their right of facing the sensor.
        seated: Whether they start seated, as they also do if the script starts with `stand_up`.
        varied: Draws from all styles, rests, tempos and trackers, rather than the plainest,
            and now and then turns away from `heading` before a movement, or walks up to bend.
    """
    x, z = position
    check_ranges(seed=seed, rate=rate, speed=speed, rest=rest, heading=heading, x=x, z=z)
    if hand not in get_args(Hand):
        raise InputError(f"the simulator's hand must be right, left or either, not {hand!r}")
    for name in script:
        if name not in _MOVEMENTS:
            raise InputError(f"the simulator cannot do {name!r}; it knows {', '.join(_MOVEMENTS)}")
    rng = np.random.default_rng(seed)
    seated = seated or "stand_up" in script[:1]
    performer = Performer(rng, rate, position, heading, seated=seated, varied=varied)
    performer.wait(rest)
    for name in script:
        roaming = varied and not (performer.seated or performer.fallen)
        if roaming and name == "bend" and rng.random() < _WALKING_UP_SHARE:
            performer.walk(_goal(performer, rng), _tempo(rng), halt=False)
        elif roaming and rng.random() < _TURNING_SHARE:
            performer.step(performer.position, rng.normal(heading, _HEADING_DEGREES))
        performer.do(name, hand, speed * (_tempo(rng) if varied else 1))
        performer.wait(rest)
    spans = tuple(performer.spans)
    return Example(_recording(performer.act(), rate), spans=spans, person=f"{SOURCE}-{seed}")


def background(seconds: float, *, seed: int, rate: float = 30.0) -> Example:
    """A stream of everyday life in which none of `ACTIONS` is done but `walk`, which has spans.

    Every 20 seconds another person takes over, under a new body id and before another tracker.
    Each stays standing or stays seated.
    """
    check_ranges(seconds=seconds, seed=seed, rate=rate)
    rng = np.random.default_rng(seed)
    count, scene_frames = round(seconds * rate), round(_SCENE_SECONDS * rate)
    scenes, spans = [], []
    for first in range(0, count, scene_frames):
        frames = min(scene_frames, count - first)
        start, length = first / rate, (frames - 1) / rate
        performer = _live(length, rate, rng)
        spans += [
            Span(span.label, start + span.start, start + min(span.end, length))
            for span in performer.spans
            if span.start < length
        ]
        scenes.append(performer.act()[:frames])
    ids = (1 + np.arange(count) // scene_frames).astype(np.uint64)
    return Example(replace(_recording(np.concatenate(scenes), rate), ids=ids), spans=tuple(spans))


def _live(seconds: float, rate: float, rng: np.random.Generator) -> Performer:
    """Somebody new, with more than `seconds` of background life planned."""
    seated = rng.random() < _SEATED_SHARE
    heading = rng.normal(0, _HEADING_DEGREES)
    performer = Performer(rng, rate, _spot(rng), heading, seated=seated, varied=True)
    pastimes = [name for name in PASTIMES if performer.styles(name)]
    odds = _SEATED_ODDS if seated else _STANDING_ODDS
    while performer.time <= seconds + 1 / rate:
        match _HABITS[odds.searchsorted(rng.random() * odds[-1])]:
            case "pastime":
                performer.do(pastimes[rng.integers(len(pastimes))], speed=_tempo(rng))
            case "settle":
                performer.settle(rng.uniform(0.7, 1.8))
            case "wait":
                performer.wait(rng.uniform(1, 4))
            case "step":
                x, z = rng.normal(performer.position, _STEP_METRES)
                performer.step((x, z), rng.normal(0, _HEADING_DEGREES))
            case "walk":
                goal = _goal(performer, rng)
                performer.settle(rng.uniform(0.6, 1.0), arms="walking_arms")
                performer.walk(goal, _tempo(rng))
                performer.step(goal, rng.normal(0, _HEADING_DEGREES))
        performer.wait(rng.uniform(-0.5, 1.0))
    return performer


def _spot(rng: np.random.Generator) -> Point:
    x, z = rng.uniform(*_ROOM_CORNERS)
    return x, z


def _goal(performer: Performer, rng: np.random.Generator) -> Point:
    while math.dist(goal := _spot(rng), performer.position) < _SHORTEST_WALK_METRES:
        pass
    return goal


def _tempo(rng: np.random.Generator) -> float:
    return rng.triangular(0.7, 1.0, 1.35)


def _recording(joints: Floats, rate: float) -> Recording:
    return Recording.of_one_body(joints, np.arange(len(joints)) / rate, source=SOURCE)
