"""An evaluation as a table, and as one self-contained web page."""

import math
from collections.abc import Iterator, Sequence
from html import escape
from itertools import pairwise

import numpy as np

from recognizer.pages import page, table
from recognizer.training.evaluation import ClipResult, Evaluation, StreamResult
from recognizer.training.scoring import GRACE, EventScore, Outcome
from skeleton_drivers.examples import BACKGROUND

_COLUMNS = {
    "clips": ("Clips", "d"),
    "accuracy": ("Accuracy", ".1%"),
    "hits": ("Hits", "d"),
    "false": ("False", "d"),
    "missed": ("Missed", "d"),
    "precision": ("Precision", ".2f"),
    "recall": ("Recall", ".2f"),
    "f1": ("F1", ".3f"),
    "delay": ("Delay, s", ".2f"),
    "false_per_minute": ("False/min", ".2f"),
    "count_error": ("Count off by", ".2f"),
    "counted_exactly": ("Exact counts", ".0%"),
}
_PIXELS_A_SECOND, _LANE_PIXELS, _LETTER_PIXELS, _MARGIN_PIXELS = 20, 28, 6.5, 6
_TICK_SECONDS = 10
_LONGEST_QUIET = 60  # seconds that a timeline draws of a stretch in which nothing happens
_STYLE = """
:root { --hit: #1a7f4b; --false: #d1342f; --missed: #9a6200 }
@media (prefers-color-scheme: dark) {
  :root { --hit: #4cc38a; --false: #ff7b72; --missed: #e3b341 }
}
.matrix thead th + th { writing-mode: vertical-rl; rotate: 180deg; text-align: left }
.matrix td { text-align: center }
small { font-weight: normal; opacity: .7; margin-left: .5rem }
.figures tbody tr:last-child { font-weight: bold; border-top: 2px solid #8888 }
.ticks { opacity: .6 } path { stroke: #8886 }
svg { font-size: 11px; fill: currentColor }
rect { opacity: .3 }
.hit { color: var(--hit) } .false { color: var(--false) } .missed { color: var(--missed) }
g { fill: currentColor }
"""


def figure_table(evaluation: Evaluation) -> tuple[list[str], list[list[str]]]:
    """Headings, and a row for each label and one for all of them."""
    rows = [
        [
            "all" if label is None else label,
            *(
                "–" if value is None else format(value, _COLUMNS[key][1])
                for key, value in evaluation.figures(label).items()
            ),
        ]
        for label in (*evaluation.labels, None)
    ]
    return ["Label", *(_COLUMNS[key][0] for key in evaluation.figures())], rows


def report_page(evaluation: Evaluation, title: str) -> str:
    headings, rows = figure_table(evaluation)
    cells = [(row[0], [f"<td>{cell}</td>" for cell in row[1:]]) for row in rows]
    unknown = escape(", ".join(evaluation.unknown))
    parts = [
        f"<p>Not in the model, so counted as background: {unknown}.</p>" if unknown else "",
        f"<h2>By label</h2>{table('figures', headings, cells)}",
        "<h2>Confusion</h2><p>Rows are the truth and columns what was told.</p>",
        _matrix(evaluation),
        _wrong_clips(evaluation.clips),
    ]
    if evaluation.streams:
        parts += [
            "<h2>Timeline</h2><p>True actions are bars, and events are marks: ",
            '<b class="hit">● hit</b>, <b class="false">✕ false</b>,',
            '<b class="missed">▬ missed</b>.',
            f" A hit has the right label and comes by {GRACE} s after the action's end.</p>",
            *map(_timeline, evaluation.streams),
        ]
    return page(title, _STYLE, parts)


def _matrix(evaluation: Evaluation) -> str:
    counts = evaluation.confusion()
    labels = evaluation.labels + [BACKGROUND] * bool(evaluation.streams)
    rows = []
    for truth in labels:
        total = max(sum(counts[truth, label] for label in labels), 1)
        cells = []
        for label in labels:
            count, kind = counts[truth, label], "hit" if label == truth else "false"
            shade = f"color-mix(in srgb, var(--{kind}) {60 * count / total:.0f}%, transparent)"
            cells.append(f'<td style="background: {shade}">{count or ""}</td>')
        rows.append((truth, cells))
    return table("matrix", ["", *labels], rows)


def _wrong_clips(clips: Sequence[ClipResult]) -> str:
    rows = [
        (clip.source, [f"<td>{escape(name)}</td>" for name in (clip.truth, clip.label)])
        for clip in clips
        if clip.truth != clip.label
    ]
    listed = table("clips", ["Clip", "Truth", "Told"], rows)
    return f"<h2>Clips told wrongly</h2>{listed}" if rows else ""


def _lane(ends: list[float], x: float, width: float) -> int:
    """The top of the first lane that is free at `x`. `ends` says how far each lane is taken."""
    free = next((at for at, end in enumerate(ends) if end <= x), len(ends))
    ends[free : free + 1] = [x + width]
    return (free + 1) * _LANE_PIXELS


def _moments(outcome: Outcome) -> list[float]:
    span, time = outcome.truth, outcome.time
    return [*((span.start, span.end) if span else ()), *(() if time is None else (time,))]


class _TimeAxis:
    """Shortens long quiet stretches, so that its size follows the outcomes and not the clock."""

    def __init__(self, stream: StreamResult) -> None:
        moments = [moment for outcome in stream.outcomes for moment in _moments(outcome)]
        self._seconds = np.unique([0, *moments, stream.seconds])
        drawn = np.minimum(np.diff(self._seconds, prepend=0), _LONGEST_QUIET)
        self._pixels = drawn.cumsum() * _PIXELS_A_SECOND

    def x(self, second: float) -> float:
        return float(np.interp(second, self._seconds, self._pixels))

    def ticks(self) -> Iterator[tuple[float, str]]:
        for start, end in pairwise(self._seconds.tolist()):
            if end - start > _LONGEST_QUIET:
                yield self.x((start + end) / 2), f"{end - start:.0f} s with no event, shortened"
                continue
            first, last = (math.ceil(each / _TICK_SECONDS) * _TICK_SECONDS for each in (start, end))
            for second in range(first, last, _TICK_SECONDS):
                yield self.x(second), f"{second} s"


def _timeline(stream: StreamResult) -> str:
    ends: list[float] = []
    axis = _TimeAxis(stream)
    ordered = sorted(stream.outcomes, key=lambda o: o.truth.start if o.truth else o.time or 0)
    shapes = [_shape(outcome, axis, ends) for outcome in ordered]
    width = max([axis.x(stream.seconds), *ends]) + _MARGIN_PIXELS
    height = (len(ends) + 1) * _LANE_PIXELS
    ticks = [
        f'<path d="M{x:.0f} 0v{height}"/>'
        f'<text x="{x + 3:.0f}" y="{_LANE_PIXELS // 2}">{text}</text>'
        for x, text in axis.ticks()
    ]
    score = EventScore.of(stream.outcomes)
    counts = f"{score.hits} hit, {score.false} false, {score.missed} missed"
    return (
        f'<h3>{escape(stream.source)} <small>{counts}</small></h3><div class="wide">'
        f'<svg role="img" aria-label="{counts}" width="{width:.0f}" height="{height}">'
        f'<g class="ticks">{"".join(ticks)}</g>{"".join(shapes)}</svg></div>'
    )


def _shape(outcome: Outcome, axis: _TimeAxis, ends: list[float]) -> str:
    """A bar for the truth and a mark for the event, above their label."""
    span, time, name = outcome.truth, outcome.time, escape(outcome.label)
    kind = "missed" if time is None else "hit" if span else "false"
    left, right = (axis.x(extreme(_moments(outcome))) for extreme in (min, max))
    width = max(right - left, _LETTER_PIXELS * len(outcome.label)) + _MARGIN_PIXELS
    top = _lane(ends, left, width)
    tip, drawn = f"{name}: {kind}", f'<text x="{left:.0f}" y="9">{name}</text>'
    if span:
        length = max(axis.x(span.end) - axis.x(span.start), 1)
        tip += f", done from {span.start:.1f} to {span.end:.1f} s"
        drawn += f'<rect x="{left:.0f}" y="13" width="{length:.0f}" height="10" rx="2"/>'
    if time is not None:
        tip += f", told at {time:.1f} s"
        x, mark = axis.x(time), "●" if span else "✕"
        drawn += f'<text x="{x:.0f}" y="22" text-anchor="middle">{mark}</text>'
    return f'<g class="{kind}" transform="translate(0 {top})"><title>{tip}</title>{drawn}</g>'
