"""The head that follows each performance from its first pose: its progress, its end and its form.

Once a label's score rises, the head looks back for the pose in which the performance began, and
aligns all that follows to the label's templates. Where a label's performances come back to that
pose, the head corrects its score: it is held up while the person waits on the way, and is zero
from the return until the next repetition sets out. So each repetition is one event. One that
follows at once needs less evidence than the first, since form fades in the course of a set.

A label that was taught from few takes is also verified: its score is lowered until enough of the
performance has had the shape of a template. That is what tells a circle from a triangle.
"""

import math
from typing import NamedTuple

import numpy as np

from recognizer.core.compiled import (
    Bytes,
    Floats,
    Records,
    Step,
    bound,
    finite_helper,
    finite_lean_kernel,
)
from recognizer.core.detector import FADED, FLOOR
from recognizer.core.model import Arrays, Outputs
from recognizer.methods import simd
from recognizer.methods.descriptor import RATE
from recognizer.methods.heads.templates import (
    POSE_CHANNELS,
    STEPS,
    Templates,
    align,
    excursion,
    mismatch,
    next_motion,
)

RETURNED = 0.25
"""Of its greatest excursion: a performance that is this near to its first pose has come back."""

LAST_STEPS = 6
"""A performance is over before it has quite come to rest, so it may end at any of these."""

_SLOW = 0.01  # and has stopped: it nears by less than this with each pose
_TURNED, _SETS_OUT = 0.5, 0.25  # or it came this near, and then went out again by this much
_ALONG = 0.6  # the least cosine to a template of a way that is against the last repetition's
_STALE = 5  # decisions that a score outlasts its repetition, as when a jumper straightens up
_SLIGHT = 0.3  # of a typical excursion: less is no repetition
_FAR, _PAST = (
    0.35,
    0.95,
)  # one that went so far, and has sunk to this of its peak, is on its way back
_SWING = 0.42  # of a performance, for each way; the rest is its stillness at either end
_LOOK_BACK = 32  # motions, among which a performance's first is sought
_KEPT = 64
_MOTION = 2 * POSE_CHANNELS  # channels
_AGEING = 0.01  # of a typical excursion, by which each older one is less likely to be it
_STILL = 0.04  # a pose that has moved less since the last one that was kept is not kept
_SURE = 0.5  # a score that is worth holding up, or that of a rival which ends the holding
_PATIENCE = 1.2  # seconds of movement for which a score is held up
_WAITING = 0.1  # and waiting counts this much
_BRISK = 0.25  # of a typical excursion in three poses, from which movement counts in full
_TELLING = 0.75  # of a performance, after which its progress is no further evidence
_DOUBT, _TRUST = -4.0, 1.0  # the least and most log-odds that a shape can earn
_COUNTED, _AGAIN = (
    0.7,
    1.5,
)  # after a repetition with such a score, the next has these log-odds more
_UNVERIFIED = 0.3  # so much of a score stays in any case, to mark when the performance began
_FURTHEST = 2 / 3  # of a match is the pose at the far end, where bad form shows most
_STANCE = 0.65  # how far that is judged as it is, rather than from the person's own first pose
_HALF_MATCH = 2.0  # times the label's spread: the cost at which a match is one half

_IDLE, _OUT, _BACK = range(3)  # phases

_PERSON = np.dtype(
    [
        ("kept", "i8"),  # motions so far; the last `_KEPT` are in the ring
        ("motion", "f4", (2 * POSE_CHANNELS,)),
        ("ring", "f4", (_KEPT, 2 * POSE_CHANNELS)),
    ]
)
_PERFORMANCE = np.dtype(
    [
        ("phase", "i8"),
        ("earliest", "i8"),  # the first motion that can begin the next performance
        ("aligned", "i8"),  # motions of this one
        ("score", "f8"),  # its highest
        ("away", "f8"),  # its excursion now
        ("nearing", "f8"),  # by how much that has fallen since the last decision
        ("peak", "f8"),  # its greatest
        ("low", "f8"),  # and its least since then
        ("patience", "f8"),
        ("progress", "f8"),
        ("evidence", "f8"),  # the most log-odds that its shape has earned
        ("stale", "i8"),  # decisions for which the score may still be that of the one before
        ("prior", "f8"),  # log-odds that it has from the one before
        ("counted", "?"),  # whether it came back with a score that had been high
        ("start", "f4", (POSE_CHANNELS,)),  # its first pose
        ("furthest", "f4", (POSE_CHANNELS,)),  # the pose at `peak`
        ("turn", "f4", (POSE_CHANNELS,)),  # the pose at `low`
        ("turned", "i8"),  # and that pose's place among the motions
    ]
)


class State(NamedTuple):
    person: Records
    performances: Records
    costs: Floats


class PerformanceHead(NamedTuple):
    templates: Templates

    def stored(self) -> Arrays:
        return self.templates.stored()

    @property
    def delay(self) -> float:
        return 0.0

    def initial_state(self) -> State:
        return State(
            np.zeros(1, _PERSON),
            np.zeros(len(self.templates.reach), _PERFORMANCE),
            np.zeros(self.templates.paths.shape[:2], np.float32),
        )

    def bind(self, descriptor: Floats, features: Bytes, state: State, outputs: Outputs) -> Step:
        return bound(_step, descriptor, self.templates, state, outputs.scores, outputs.progress)

    def form(self, label: int, state: State) -> tuple[float | None, float | None]:
        """The match and the extent of the label's latest performance."""
        templates, performance = self.templates, state.performances[label]
        own = slice(*templates.bounds[label : label + 2])
        if own.start == own.stop:
            return None, None
        costs = state.costs[own, -LAST_STEPS:].min(axis=1) / max(int(performance["aligned"]), STEPS)
        paths = templates.paths[own, :, :POSE_CHANNELS]
        steps = np.square(paths * templates.emphasis[label]).sum(axis=2).argmax(axis=1)
        furthest = paths[np.arange(len(paths)), steps] + _STANCE * templates.starts[own]
        gaps = furthest - (performance["furthest"] - (1 - _STANCE) * performance["start"])
        cost = float(((1 - _FURTHEST) * costs + _FURTHEST * np.linalg.norm(gaps, axis=1)).min())
        ratio = cost / (_HALF_MATCH * float(templates.spread[label]))
        return 1 / (1 + ratio**3), float(performance["peak"] / templates.reach[label])


@finite_helper
def _measure(motion: Floats, label: int, templates: Templates, state: State) -> None:
    """Notes how far out a performance has gone, and how near it has come since."""
    performance = state.performances[label]
    away = excursion(motion, performance.start[:], templates.emphasis[label])
    performance.away, performance.nearing = away, performance.away - away
    if performance.phase == _OUT and away > performance.peak:
        performance.peak = performance.low = away
        simd.store(performance.furthest, 0, simd.load(motion, 0, POSE_CHANNELS))
    if away <= performance.low:
        performance.low, performance.turned = away, state.person[0].kept - 1
        simd.store(performance.turn, 0, simd.load(motion, 0, POSE_CHANNELS))


@finite_helper
def _follow(motion: Floats, label: int, templates: Templates, state: State) -> None:
    """Takes the next motion of a performance."""
    performance = state.performances[label]
    for template in range(templates.bounds[label], templates.bounds[label + 1]):
        first = performance.aligned == 0
        align(motion, performance.start, templates.paths[template], first, state.costs[template])
    performance.aligned += 1
    _measure(motion, label, templates, state)


@finite_helper
def _first_motion(label: int, templates: Templates, state: State) -> int:
    """Of the recent motions, the one that is most like the start of a template."""
    person, best, least = state.person[0], 0, 1e30
    oldest = max(person.kept - _LOOK_BACK, state.performances[label].earliest)
    for index in range(oldest, person.kept):
        age = _AGEING * templates.reach[label] * (person.kept - index)
        motion = person.ring[index % _KEPT]
        for template in range(templates.bounds[label], templates.bounds[label + 1]):
            cost = age + excursion(motion, templates.starts[template], templates.emphasis[label])
            if cost < least:
                best, least = index, cost
    return best


@finite_helper
def _begin(label: int, templates: Templates, state: State) -> None:
    person, performance = state.person[0], state.performances[label]
    first = _first_motion(label, templates, state)
    simd.store(performance.start, 0, simd.load(person.ring, (first % _KEPT, 0), POSE_CHANNELS))
    performance.phase, performance.aligned, performance.patience = _OUT, 0, _PATIENCE
    in_a_set = performance.counted and person.kept - performance.turned < _LOOK_BACK
    performance.prior, performance.counted = _AGAIN if in_a_set else 0, False
    performance.score = performance.peak = performance.low = performance.progress = 0
    performance.evidence = _DOUBT
    for index in range(first, person.kept):
        _follow(person.ring[index % _KEPT], label, templates, state)


@finite_helper
def _sets_out(label: int, templates: Templates, state: State) -> bool:
    """Whether somebody who has come back is on the way of one of the templates again."""
    motion, performance = state.person[0].motion[:], state.performances[label]
    emphasis = simd.load(templates.emphasis, (label, 0), POSE_CHANNELS)
    _measure(motion, label, templates, state)
    performance.earliest = performance.turned
    enough = _SETS_OUT * min(performance.peak, templates.reach[label])
    gone = (
        simd.load(motion, 0, POSE_CHANNELS) - simd.load(performance.turn, 0, POSE_CHANNELS)
    ) * emphasis
    went = simd.load(performance.furthest, 0, POSE_CHANNELS) - simd.load(
        performance.start, 0, POSE_CHANNELS
    )
    if simd.total(gone * went * emphasis) < 0:  # the other limb's turn, or still the way back
        enough = max(enough, _ALONG * math.sqrt(simd.total(gone * gone)))
    for template in range(templates.bounds[label], templates.bounds[label + 1]):
        way = simd.load(templates.paths, (template, STEPS // 2, 0), POSE_CHANNELS) * emphasis
        if 1e-9 + simd.total(way * gone) > enough * math.sqrt(1e-9 + simd.total(way * way)):
            return True
    return False


@finite_helper
def _corrected(label: int, scores: Floats, templates: Templates, state: State) -> float:
    """The score of a label whose performance is under way. Ends the performance if it is over."""
    person, performance = state.person[0], state.performances[label]
    score, reach = scores[label], templates.reach[label]
    performance.score = max(performance.score, score)
    away, peak, low = performance.away, performance.peak, performance.low
    returns = templates.returns[label] and peak > _SLIGHT * reach
    settled = away < RETURNED * peak and performance.nearing < _SLOW * peak
    performance.nearing = 0
    if returns and (settled or (low < _TURNED * peak and away > low + _SETS_OUT * peak)):
        performance.phase, performance.earliest = _BACK, performance.turned
        performance.counted, performance.stale = performance.score >= _COUNTED, _STALE
        return 0.0
    if score >= FADED * performance.score:
        return float(score)
    change = simd.load(person.motion, POSE_CHANNELS, POSE_CHANNELS) * simd.load(
        templates.emphasis, (label, 0), POSE_CHANNELS
    )
    speed = math.sqrt(simd.total(change * change))
    performance.patience -= min(_WAITING + speed / (_BRISK * reach), 1) / RATE
    waits = returns and away > _TURNED * peak and performance.patience > 0
    for other in range(len(scores)):
        waits &= scores[other] < _SURE
    if waits and performance.score >= _SURE:
        return float(1.1 * FADED * performance.score)
    performance.phase = _IDLE
    return float(score)


@finite_helper
def _swung(away: float, peak: float, reach: float) -> float:
    """The progress of an even swing out and back. Alignment lags for a style unlike the takes."""
    if peak > _FAR * reach and away < _PAST * peak:
        return 0.5 + _SWING * math.acos(2 * away / peak - 1) / math.pi
    return 0.5 - _SWING * math.acos(2 * min(away / reach, 1) - 1) / math.pi


@finite_helper
def _place(label: int, templates: Templates, state: State) -> None:
    """Finds how far the performance has come on its best template, and how like it it is."""
    person, performance, costs = state.person[0], state.performances[label], state.costs
    best, step, least = 0, 0, np.float32(3e38)
    for template in range(templates.bounds[label], templates.bounds[label + 1]):
        for at in range(STEPS):
            if costs[template, at] < least:
                best, step, least = template, at, costs[template, at]
    performance.progress = max(performance.progress, step / (STEPS - 1))
    if templates.returns[label]:
        swung = _swung(performance.away, performance.peak, templates.reach[label])
        performance.progress = max(performance.progress, swung)
    by_mismatch, by_progress, evidence = templates.verification[label]
    if by_mismatch and 2 < performance.aligned <= _KEPT:
        path = templates.paths[best, : max(step, 2) + 1]
        began = person.kept - performance.aligned
        evidence += by_mismatch * mismatch(person.ring, began, performance.aligned, path)
        evidence += by_progress * min(step / (STEPS - 1), _TELLING)
    elif by_mismatch:
        return
    performance.evidence = min(max(performance.evidence, evidence), _TRUST)


@finite_helper
def _verified(score: float, evidence: float) -> float:
    odds = score * math.exp(evidence)
    return max(odds / (odds + 1 - score), min(score, _UNVERIFIED))


@finite_lean_kernel
def _step(
    descriptor: Floats, templates: Templates, state: State, scores: Floats, progress: Floats
) -> None:
    person, performances = state.person[0], state.performances
    next_motion(descriptor, person.kept == 0, person.motion)
    last = simd.load(person.ring, ((person.kept - 1) % _KEPT, 0), POSE_CHANNELS)
    change = simd.load(person.motion, 0, POSE_CHANNELS) - last
    moved = person.kept == 0 or simd.largest(change * change) > _STILL**2
    if moved:
        simd.store(person.ring, (person.kept % _KEPT, 0), simd.load(person.motion, 0, _MOTION))
        person.kept += 1

    for label in range(len(scores)):
        performance = performances[label]
        performance.stale = max(performance.stale - 1, 0)
        if performance.phase == _IDLE and scores[label] < FLOOR:
            continue
        if templates.bounds[label] == templates.bounds[label + 1]:
            continue
        if performance.phase == _BACK and scores[label] < FLOOR:
            performance.phase = _IDLE
        elif performance.phase == _BACK and not _sets_out(label, templates, state):
            scores[label] = 0
        elif performance.phase != _OUT:
            _begin(label, templates, state)
        elif moved:
            _follow(person.motion[:], label, templates, state)
        if performance.phase == _OUT:
            _place(label, templates, state)
            scores[label] = _verified(scores[label], performance.evidence + performance.prior)
            if performance.stale:
                scores[label] = min(scores[label], _UNVERIFIED)
            scores[label] = _corrected(label, scores, templates, state)
        progress[label] = performance.progress if performance.phase == _OUT else 0
