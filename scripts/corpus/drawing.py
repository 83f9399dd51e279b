"""Contact sheets: stick figures above the signals and the spans, to check labels by eye."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from scripts.corpus.motion import RATE, Motion
from skeleton_drivers import Example
from skeleton_drivers.examples import UNSURE

_LIMBS = [[0, 1], [3, 6, 12, 9, 3], [3, 4, 5], [9, 10, 11], [6, 7, 8], [12, 13, 14]]
_COLOURS = ["black", "black", "blue", "blue", "red", "red"]
_FIGURES, _LONGEST_SECONDS, _COLUMNS = 18, 16, 2
_VIEW = np.array([[0.87, 0], [0, 1], [0.5, 0]])  # from 30° to one side
_FEET, _TOP = 1.2, 3.7  # where the figures stand, above signals that reach 1


def _draw(axes: Axes, example: Example, title: str) -> None:
    motion = Motion(example.recording)
    times = np.arange(len(motion))[: _LONGEST_SECONDS * RATE] / RATE
    step = times[-1] / _FIGURES
    floor = np.percentile(motion.poses[..., 1].min(axis=1), 20)
    lines = []
    for time in (np.arange(_FIGURES) + 0.5) * step:
        at = round(time * RATE)
        flat = (motion.poses[at] - [motion.hips[at, 0], floor, motion.hips[at, 2]]) @ _VIEW
        flat = flat * [step * 0.9, 1.2] + [time, _FEET]
        lines += [flat[limb] for limb in _LIMBS]
    axes.add_collection(LineCollection(lines, colors=_COLOURS, linewidths=0.8))
    signals = {
        "blue": motion.rise[:, 0],
        "red": motion.rise[:, 1],
        "cyan": motion.across[:, motion.rise.mean(axis=0).argmax()],
        "black": (motion.hips[:, 1] - floor) / motion.leg,
        "green": motion.lean / 90,
        "orange": np.minimum(motion.speed, 2) - 1,
        "purple": motion.kick,
    }
    for colour, signal in signals.items():
        axes.plot(times, signal[: len(times)], color=colour, linewidth=0.8)
    for span in example.spans:
        if span.start < times[-1]:
            colour = "grey" if span.label == UNSURE else "gold"
            axes.axvspan(span.start, span.end, facecolor=colour, edgecolor="black", alpha=0.3)
            axes.text(span.start, _TOP - 0.3, span.label, size=8)
    axes.text(0, -0.9, title, size=8)
    axes.set(xlim=(0, times[-1]), ylim=(-1.1, _TOP), yticks=[])
    axes.tick_params(labelsize=6, pad=0, length=2)


def draw_sheet(examples: Sequence[Example], titles: Sequence[str], path: Path) -> None:
    """Left limbs and the left wrist's height are blue, and right ones red. The hips' height is
    black, the lean green, the speed orange and a foot's lift purple. Cyan is how far the
    higher wrist is to the right.
    """
    rows = -(-len(examples) // _COLUMNS)
    figure = Figure(figsize=(18, 1.4 * rows), dpi=100)
    figure.subplots_adjust(0.005, 0.15 / rows, 0.995, 1, 0.02, 0.1)
    grid = figure.subplots(rows, _COLUMNS, squeeze=False)
    for axes, example, title in zip(grid.flat, examples, titles, strict=False):
        _draw(axes, example, title)
    figure.savefig(path)
