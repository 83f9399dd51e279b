"""Totals as one self-contained web page, with plots."""

import io
from collections.abc import Sequence
from datetime import date
from html import escape
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, DayLocator
from matplotlib.figure import Figure

from recognizer.pages import page, table
from recognizer.summary.tables import BY_DAY, BY_HOUR_OF_DAY, readable
from recognizer.summary.totals import POSTURES, Totals

_COLOURS = "#e69f00", "#56b4e9", "#0b5394", "#b0b0b0"  # which the colour-blind tell apart too
_INK = "#808080"  # legible on light and on dark
_LOOK: Any = {
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    **dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor"], _INK),
    **dict.fromkeys(["xtick.color", "ytick.color"], _INK),
}
_STYLE = "svg { width: 100%; height: auto } th:first-child { white-space: nowrap }"
_FEW_DAYS = 10
_HOURS = range(24)


def _axes(ylabel: str) -> Axes:
    return Figure((11, 2.8), layout="constrained").add_subplot(ylabel=ylabel)


def _svg(axes: Axes, title: str) -> str:
    text, figure = io.StringIO(), axes.get_figure(root=True)
    assert figure
    figure.savefig(
        text,
        format="svg",
        transparent=True,
        metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]),
    )
    drawing = text.getvalue().partition("<svg")[2]
    return f'<h3>{title}</h3><svg role="img" aria-label="{title}"{drawing}'


def _mark(axes: Axes, places: Sequence[object]) -> None:
    days = [place for place in places if isinstance(place, date)]
    if not days:
        axes.set(xlim=(-0.6, 23.6), xticks=_HOURS, xlabel="hour of the day")
        return
    few = (days[-1] - days[0]).days < _FEW_DAYS
    locator = DayLocator() if few else AutoDateLocator()  # type: ignore[no-untyped-call]
    axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]


def _plots(totals: Totals, keys: tuple[str, ...]) -> str:
    dated = [row for row in totals.by(*keys) if row[0] != (None,)]
    if not dated:
        return ""
    places = np.array([group[0] for group, _, _ in dated])
    seconds = np.array([seconds for _, seconds, _ in dated])
    unit, size = ("hours", 3600) if seconds.sum(axis=1).max() > 2 * 3600 else ("minutes", 60)
    postures, below = _axes(unit), np.zeros(len(dated))
    for name, colour, heights in zip(POSTURES, _COLOURS, seconds.T / size, strict=True):
        postures.bar(places, heights, bottom=below, color=colour, label=name)
        below += heights
    postures.set_ylim(0, 1.05 * below.max() or 1)
    postures.legend(ncols=len(POSTURES), loc="lower right", bbox_to_anchor=(1, 1))
    actions = _axes("actions")
    actions.bar(places, [sum(counts) for _, _, counts in dated], color="#009e73")
    actions.locator_params("y", integer=True)
    for axes in postures, actions:
        _mark(axes, places.tolist())
    return _svg(postures, "Time in each posture") + _svg(actions, "All actions")


def _shaded_table(totals: Totals, keys: tuple[str, ...]) -> str:
    """Each action's counts are shaded against its own highest."""
    headings, rows = readable(totals, keys)
    first = 1 + len(POSTURES)
    counts = np.array([row[first:] for row in rows], float)
    shaded = []
    for row, shares in zip(rows, counts / counts.max(axis=0, initial=1), strict=True):
        cells = [f"<td>{cell}</td>" for cell in row[1:first]]
        for cell, share in zip(row[first:], shares, strict=True):
            cells.append(f'<td style="background: rgb(0 158 115 / {share / 2:.2f})">{cell}</td>')
        shaded.append((row[0], cells))
    return table("totals", headings, shaded)


def summary_page(totals: Totals, title: str, zone: str) -> str:
    parts = [
        f"<p>Days and hours are in {escape(zone)}. Times are added up over everybody in view, "
        "and are written as hours, minutes and seconds.</p>"
    ]
    with mpl.rc_context(_LOOK):
        for heading, keys in ("By day", BY_DAY), ("By hour, over all days", BY_HOUR_OF_DAY):
            parts += [f"<h2>{heading}</h2>", _plots(totals, keys), _shaded_table(totals, keys)]
    return page(title, _STYLE, parts)
