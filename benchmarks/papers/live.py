"""The papers' methods on streams, and their speed beside plain implementations. Times are CPU."""

import time

import numba
import numpy as np

from benchmarks import common
from benchmarks.papers import ofli, qi, trials
from recognizer.methods.papers.coding import sub_volumes, unit_rows
from recognizer.methods.papers.galleries import gallery_of
from recognizer.methods.papers.informative import RankedAngles
from recognizer.methods.papers.settings import SETTINGS, SmijPaperSettings, SparsePaperSettings
from recognizer.training.evaluation import evaluate
from recognizer.training.methods.papers.encoders import fit_encoder
from recognizer.training.train import train

QUERIES = 40


def timed(work, inputs):
    """The results, and the mean milliseconds for one."""
    work(inputs[0])
    start = time.process_time()
    results = [work(each) for each in inputs]
    return results, 1000 * (time.process_time() - start) / len(inputs)


def stream_row(method):
    examples = common.examples("precog")
    model = train([e for e in examples if common.trains(e.person)], method=method)
    score = evaluate(model, [e for e in examples if not common.trains(e.person)]).events()
    return f"`{method}`", f"{score.f1:.2f}", f"{score.delay:.2f} s"


def streams() -> None:
    headings = ["Method", "Event F1", "Delay"]
    common.table("PRECOG streams", headings, map(stream_row, SETTINGS))


@numba.njit(cache=True)
def plain_ned(one, other):
    """Fractional programming over one pair's table of costs and path lengths."""
    cost, steps = np.empty(len(other) + 1), np.empty(len(other) + 1)
    ratio = 1.0
    while True:
        for j in range(len(other) + 1):
            cost[j], steps[j] = j * (1 - ratio), j
        for i in range(len(one)):
            corner_cost, corner_steps = cost[0], steps[0]
            cost[0], steps[0] = cost[0] + 1 - ratio, steps[0] + 1
            for j in range(len(other)):
                best, length = corner_cost + (one[i] != other[j]), corner_steps
                corner_cost, corner_steps = cost[j + 1], steps[j + 1]
                if cost[j + 1] + 1 < best:
                    best, length = cost[j + 1] + 1, steps[j + 1]
                if cost[j] + 1 < best:
                    best, length = cost[j] + 1, steps[j]
                cost[j + 1], steps[j + 1] = best - ratio, length + 1
        if cost[-1] > -1e-9:
            return ratio
        ratio += cost[-1] / steps[-1]


@numba.njit(cache=True)
def plain_query(query, known):
    distances = np.zeros(len(known))
    for index, strings in enumerate(known):
        for rank in range(len(query)):
            distances[index] += plain_ned(query[rank], strings[rank])
    return distances


def smij_query():
    settings = SmijPaperSettings(top=3)
    encoder, (training, test) = RankedAngles(settings), ofli.split("MSR Action3D", settings.rate)
    known = [encoder.whole(clip.poses) for clip in training]
    asked = [encoder.whole(clip.poses) for clip in test[:: len(test) // QUERIES]]
    strings = numba.typed.List([code.T.copy() for code in known])
    plain, slow = timed(lambda code: plain_query(code.T.copy(), strings), asked)
    ours, fast = timed(gallery_of(settings, known).distances, asked)
    agreement = f"distances within {np.abs(np.subtract(plain, ours)).max():.0e}"
    return f"One SMIJ query against {len(known)} clips", slow, fast, agreement


def sparse_clip(title, settings):
    training, test = trials.split(trials.clips("msr-action3d", settings.rate))
    labels = sorted({clip.label for clip in training})
    grouped = [[clip.poses for clip in training if clip.label == label] for label in labels]
    encoder = fit_encoder(settings, grouped, np.random.default_rng(0))
    folded = np.concatenate(encoder.stored()["atoms"] @ encoder.stored()["whitening"]).T.copy()

    def product(poses):
        correlations = unit_rows(sub_volumes(poses, encoder.span)) @ folded
        return (np.abs(correlations) >= settings.threshold).sum(0, dtype=np.int32)

    asked = [clip.poses for clip in test if len(clip.poses) >= encoder.span]
    (plain, slow), (ours, fast) = timed(product, asked), timed(encoder.whole, asked)
    differing = np.abs(np.subtract(plain, ours)).sum() / np.sum(plain)
    return title, slow, fast, f"{1e6 * differing:.1f} codes in a million differ"


def speed() -> None:
    results = [
        smij_query(),
        sparse_clip("One clip, `sparse-paper`", SparsePaperSettings()),
        sparse_clip("The same with the paper's settings", qi.variants("msr-action3d")[1]),
    ]
    rows = [
        (title, f"{slow:.2f} ms", f"{fast:.2f} ms", f"{slow / fast:.1f}×", agreement)
        for title, slow, fast, agreement in results
    ]
    common.table("The papers' methods", ["Work", "Plain", "Ours", "Ratio", "Agreement"], rows)
