"""Draws the pictures of the SMIJ paper."""

import io
from collections.abc import Sequence
from pathlib import PurePath

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from recognizer.cli.output import printable
from recognizer.methods.papers.angles import ANGLES
from recognizer.methods.papers.explanation import STILL, Explanation

# A left angle and its right one share a hue, dark and light.
_COLOURS = ["black", *colormaps["tab20"](np.arange(len(ANGLES) - 1))]
_WIDTH, _ROW_HEIGHT, _LEGEND_HEIGHT = 11, 2.4, 0.7  # inches


def _over_time(axes: Axes, explained: Explanation) -> None:
    top = explained.ranks.shape[1]
    axes.pcolormesh(
        explained.edges,
        np.arange(top + 1) + 0.5,
        np.ma.masked_equal(explained.ranks.T, STILL),
        cmap=ListedColormap(_COLOURS),
        clim=(0, len(ANGLES) - 1),
        rasterized=True,
    )
    axes.set(xlabel="seconds", ylabel="rank", yticks=range(1, top + 1), ylim=(top + 0.5, 0.5))
    axes.set_title(printable(PurePath(explained.source).name), loc="left", parse_math=False)


def _histograms(axes: Axes, explained: Explanation) -> None:
    percent = 100 * explained.shares
    shades = colormaps["Greys_r"](np.linspace(0.1, 0.8, len(percent)))
    for rank, (row, end) in enumerate(zip(percent, percent.cumsum(0), strict=True)):
        axes.barh(ANGLES, row, left=end - row, color=shades[rank], label=str(rank + 1))
    axes.set(xlabel="% of the segments with movement", xlim=(0, 100))
    axes.invert_yaxis()
    axes.tick_params("y", labelsize="small")
    axes.legend(title="rank", fontsize="x-small", loc="upper left", bbox_to_anchor=(1, 1))


def picture(explanations: Sequence[Explanation], kind: str) -> bytes:
    """A `png`, `svg` or `pdf` file. Each recording is a row: ranks over time, and histograms."""
    height = _ROW_HEIGHT * len(explanations) + _LEGEND_HEIGHT
    figure = Figure((_WIDTH, height), layout="constrained")
    rows = figure.subplots(len(explanations), 2, squeeze=False, width_ratios=(5, 2))
    for (left, right), explained in zip(rows, explanations, strict=True):
        _over_time(left, explained)
        _histograms(right, explained)
    keys = [Patch(color=colour, label=name) for name, colour in zip(ANGLES, _COLOURS, strict=True)]
    figure.legend(handles=[*keys[1:], keys[0]], loc="outside lower center", ncols=6, frameon=False)
    file = io.BytesIO()
    figure.savefig(file, format=kind)
    return file.getvalue()
