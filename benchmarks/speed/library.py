"""Times the Python API, beside MiniRocket and beside what the arithmetic alone would take."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from importlib.util import find_spec
from statistics import fmean, median
from time import perf_counter

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.accuracy import peer
from benchmarks.common import examples, minirocket, trains
from benchmarks.speed.material import footage, single_takes, taught
from benchmarks.speed.rows import Row, spread
from recognizer import Recognizer, load_model
from recognizer.core.model import Model
from recognizer.core.posture import PostureState
from recognizer.core.recognizer import warm
from recognizer.core.tracklets import whole_clip
from recognizer.core.vertical import UP
from recognizer.training.train import train
from skeleton_drivers.layouts import standard_sources

RATE, MINUTES = 15, 5
_TURNS = 2


def times(work: Callable, inputs: Iterable) -> list[float]:
    spent = []
    for each in inputs:
        began = perf_counter()
        work(each)
        spent.append(perf_counter() - began)
    return spent


def pushes(model: Model, minutes: float = MINUTES, decisions: bool = False) -> list[float]:
    warm(model)
    return times(Recognizer(model, decisions=decisions).push, list(footage(minutes, RATE)))


def _features(model: Model) -> Iterator[Row]:
    """Posture on its own; progress and form as the difference that their head makes."""
    recording, posture = footage(MINUTES, RATE), PostureState(0)
    joint_map = standard_sources(recording.layout)
    looks = times(
        lambda frame: posture.see(frame.time, frame.joints[0], None, joint_map, UP, None),
        list(recording),
    )
    yield spread("One look at the posture", looks, "µs")
    for name, each in (
        ("the shipped model", model),
        ("1 label", taught(1)),
        ("100 labels", taught(100)),
    ):
        plain = replace(each, method=replace(each.method, performances=None))
        yield spread(f"`push`, {name}, without progress and form", pushes(plain), "µs")
        if each is not model:
            yield spread(f"`push`, {name}", pushes(each), "µs")
        yield spread(f"`push`, {name}, with a `Decision`", pushes(each, decisions=True), "µs")


def _bare_product(model: Model) -> Iterator[Row]:
    """One product by BLAS, that reads as many bytes of weights as a decision does."""
    method = model.method
    arrays = *method.codes, *method.network, method.scores.weights
    size = sum(array.nbytes for array in arrays)
    matrix, vector = np.ones((size // 4096, 1024), np.float32), np.ones(1024, np.float32)
    with threadpool_limits(1):
        spent = times(matrix.dot, [vector] * 2000)
    yield spread(f"One BLAS product on as many bytes, {size // 1000} kB", spent, "µs")


def decisions() -> Iterator[Row]:
    model = load_model("everyday")
    windows = peer.windows(whole_clip(footage(MINUTES, RATE), RATE))
    sparse = taught(len(model.labels), "sparse")
    theirs, hybrid, plain = [], [], []
    for part in np.array_split(windows, _TURNS):  # by turns, so that all meet the same machine
        theirs += minirocket("time_decisions", part, len(model.labels))
        hybrid += pushes(model)
        plain += pushes(sparse)
    yield spread("MiniRocket's `transform` and a linear layer", theirs, "µs")
    for name, ours in ("the shipped model", hybrid), ("`sparse`, as many labels", plain):
        yield spread(f"`push`, {name}", ours, "µs")
        yield Row("MiniRocket's mean over that one's", "×", fmean(theirs) / fmean(ours))
    if find_spec("torch"):
        from benchmarks.accuracy import stgcn

        yield spread("A small ST-GCN", stgcn.decision_times(windows[:500], len(model.labels)), "µs")
    yield from _bare_product(model)
    yield spread("`push`, ten times the frames", pushes(model, 10 * MINUTES), "µs")
    yield from _features(model)
    clips = [example.recording for example in examples("msr-action3d")]
    model.classify(clips[0])
    yield spread("`Model.classify`, MSR Action3D", times(model.classify, clips))


def training() -> Iterator[Row]:
    train(single_takes(1))
    clips = [example for example in examples("msr-action3d") if trains(example.person)]
    for name, shown, runs in (
        ("one take", single_takes(1), 3),
        ("ten single takes", single_takes(10), 3),
        ("a hundred single takes", single_takes(100), 1),
        (f"MSR Action3D, {len(clips)} clips", clips, 3),
        ("ten times those clips", clips * 10, 1),
    ):
        yield Row(f"`train`, {name}", "s", median(times(train, [shown] * runs)))
