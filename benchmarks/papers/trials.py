"""Cut clips of the public data sets, trials on them, and how results are shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from benchmarks.common import examples, trains
from recognizer.core.compiled import Floats
from recognizer.methods.papers.settings import PaperSettings
from recognizer.training.methods.papers.clips import fit_clips
from recognizer.training.sequences import sequences_of

_COLOURS = 48


@dataclass(frozen=True, eq=False)
class Clip:
    poses: Floats
    label: str
    person: str


@cache
def clips(name: str, rate: float) -> list[Clip]:
    """Label by label. A stream's actions are cut out of it."""
    sequences = sequences_of(examples(name), rate)
    found = [Clip(q.poses[q.within(s)], s.label, q.person) for q in sequences for s in q.spans]
    return sorted(found, key=lambda clip: clip.label)


def split(shown: Sequence[Clip]) -> tuple[list[Clip], list[Clip]]:
    return [c for c in shown if trains(c.person)], [c for c in shown if not trains(c.person)]


def confusion(
    settings: PaperSettings, training: Sequence[Clip], test: Sequence[Clip], seed: int = 0
) -> np.ndarray:
    """Counts by true and given label, alphabetically. It fits what `train` fits for cut clips."""
    labels = sorted({clip.label for clip in training})
    grouped = [[clip.poses for clip in training if clip.label == label] for label in labels]
    encoder, classifier = fit_clips(settings, grouped, seed)
    counts = np.zeros((len(labels), len(labels)), int)
    for clip in test:
        counts[
            labels.index(clip.label), classifier.probabilities(encoder.whole(clip.poses)).argmax()
        ] += 1
    return counts


def accuracy(counts: np.ndarray) -> float:
    return 100 * counts.trace() / counts.sum()


def spread(runs: Sequence[np.ndarray]) -> str:
    """The first run's accuracy, and the range of all."""
    figures = [accuracy(counts) for counts in runs]
    limits = f" ({min(figures):.1f}–{max(figures):.1f})" if len(runs) > 1 else ""
    return f"{figures[0]:.1f}{limits}"


def show_confusions(matrices: dict[str, tuple[Sequence[Clip], np.ndarray]], path: Path) -> None:
    """Prints each titled matrix of counts on those clips, and draws them all."""
    columns = min(len(matrices), 3)
    rows = -(-len(matrices) // columns)
    figure = Figure((4.6 * columns, 3.5 * rows), dpi=80, layout="constrained")
    for place, (title, (shown, counts)) in enumerate(matrices.items(), 1):
        labels = sorted({clip.label for clip in shown})
        numbers = range(1, len(labels) + 1)
        names = [f"{label} {number:2}" for label, number in zip(labels, numbers, strict=True)]
        print(f"\n{title}: rows are true labels\n{'':32}", *(f"{number:2}" for number in numbers))
        for name, row in zip(names, counts, strict=True):
            print(f"{name:>32}", *(f"{count or '.':>2}" for count in row))
        axes = figure.add_subplot(rows, columns, place, title=title)
        axes.imshow(
            counts / counts.sum(1, keepdims=True), cmap="Blues", vmin=0, vmax=1, aspect="auto"
        )
        axes.set_xticks(range(len(labels)), map(str, numbers), fontsize=7)
        axes.set_yticks(range(len(labels)), names, fontsize=8)
    save(figure, path)


def save(figure: Figure, path: Path) -> None:
    """With few colours, to keep the file small."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba()))
    image.quantize(_COLOURS).save(path, optimize=True)
