"""Ways to alter and combine recordings, and to see what a recognizer makes of them."""

import numpy as np

from recognizer import Recognizer
from recognizer.training.scoring import EventScore, match
from skeleton_drivers import STANDARD, Example, Frame, Recording, Span
from skeleton_drivers.simulator import perform

LEGS = [at for at, name in enumerate(STANDARD.joints) if name.endswith(("knee", "ankle"))]


def events(model, frames, **options):
    recognizer = Recognizer(model, **options)
    return [event for frame in frames for event in recognizer.push(frame)] + recognizer.stop()


def only(kind, told):
    return [event for event in told if event.type == kind]


def starts(model, frames, **options):
    return only("action.start", events(model, frames, **options))


def labels(model, frames, **options):
    return [event.label for event in starts(model, frames, **options)]


def score(model, examples):
    outcomes = []
    for example in examples:
        fired = [(event.label, event.time) for event in starts(model, example.recording)]
        outcomes += match(fired, example.spans)
    return EventScore.of(outcomes)


def between(recording, start, end=np.inf):
    return recording.part(*np.searchsorted(recording.times, [start, end]).tolist())


def together(people, entering=None, rate=30):
    """Frames of `people`, a recording for each id. `entering` gives the first second of any id."""
    firsts = {body: round((entering or {}).get(body, 0) * rate) for body in people}
    for at in range(max(firsts[body] + len(each) for body, each in people.items())):
        ids = tuple(body for body, each in people.items() if 0 <= at - firsts[body] < len(each))
        joints = [people[body].joints[at - firsts[body]] for body in ids]
        yield Frame(at / rate, STANDARD, ids, joints)


def squat(seed, depth=1.0):
    """The joints of one, from its first movement to its last."""
    example = perform(["squat"], seed=seed)
    joints = between(example.recording, example.spans[0].start, example.spans[0].end).joints
    return joints[0] + depth * (joints - joints[0])


def joined(*parts):
    """With a second of stillness at either end, and a span for each part."""
    still = [np.repeat(joints[None], 30, axis=0) for joints in (parts[0][0], parts[-1][-1])]
    joints = np.concatenate([still[0], *parts, still[1]])
    ends = np.cumsum([30, *map(len, parts)]) / 30
    spans = tuple(Span("dip", *ends[at : at + 2]) for at in range(len(parts)))
    return Example(Recording.of_one_body(joints, np.arange(len(joints)) / 30), spans=spans)
