"""An evaluation as a table, and as one self-contained web page."""

from collections.abc import Iterable, Sequence
from html import escape

from recognizer.training.evaluation import Evaluation, StreamResult
from recognizer.training.scoring import GRACE
from skeleton_drivers.examples import BACKGROUND

_COLUMNS = {
    "clips": ("Clips", "d"),
    "accuracy": ("Accuracy", ".1%"),
    "hits": ("Hits", "d"),
    "false": ("False", "d"),
    "missed": ("Missed", "d"),
    "f1": ("Event F1", ".3f"),
    "delay": ("Delay, s", ".2f"),
    "false_per_minute": ("False/min", ".2f"),
}
_PIXELS_A_SECOND = 24
_TICK_SECONDS = 10
_STYLE = """
:root { color-scheme: light dark; --hit: #1a7f4b; --false: #d1342f; --missed: #b9770e }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; text-align: right; border-bottom: 1px solid #8884 }
th:first-child { text-align: left }
.matrix thead th + th { writing-mode: vertical-rl; rotate: 180deg; text-align: left }
.matrix td { text-align: center }
.wide { overflow-x: auto }
h3 { font-size: .9rem; margin: 1.2rem 0 0; overflow-wrap: anywhere }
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
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(title)}</title><style>{_STYLE}</style><h1>{escape(title)}</h1>",
        f"<h2>By label</h2>{_table('figures', headings, cells)}",
        "<h2>Confusion</h2><p>Rows are the truth and columns what was told.</p>",
        _matrix(evaluation),
    ]
    if evaluation.streams:
        parts += [
            "<h2>Timeline</h2><p>True actions are bars, and events are marks below them: ",
            '<b class="hit">● hit</b>, <b class="false">✕ false</b>, <b class="missed">missed</b>.',
            f" A hit has the right label and comes by {GRACE} s after the action's end.</p>",
            *map(_timeline, evaluation.streams),
        ]
    return "\n".join([*parts, "</html>"])


def _table(kind: str, headings: Sequence[str], rows: Iterable[tuple[str, list[str]]]) -> str:
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    body = "".join(f"<tr><th>{escape(name)}</th>{''.join(cells)}</tr>" for name, cells in rows)
    return f'<div class="wide"><table class="{kind}"><thead><tr>{head}</thead>{body}</table></div>'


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
    return _table("matrix", ["", *labels], rows)


def _timeline(stream: StreamResult) -> str:
    shapes = [
        f'<text x="{second * _PIXELS_A_SECOND}" y="10" opacity=".6">{second} s</text>'
        for second in range(0, int(stream.seconds) + 1, _TICK_SECONDS)
    ]
    for number, outcome in enumerate(stream.outcomes):
        kind = "missed" if outcome.time is None else "hit" if outcome.truth else "false"
        name, lane = escape(outcome.label), 13 * (number % 2)
        shapes.append(f'<g class="{kind}"><title>{name}: {kind}</title>')
        if span := outcome.truth:
            x, end = span.start * _PIXELS_A_SECOND, span.end * _PIXELS_A_SECOND
            shapes.append(f'<rect x="{x:.0f}" y="15" width="{end - x:.0f}" height="28" rx="3"/>')
            shapes.append(f'<text x="{x + 2:.0f}" y="{26 + lane}">{name}</text>')
        if outcome.time is not None:
            mark = "●" if outcome.truth else f"✕ {name}"
            x, y = outcome.time * _PIXELS_A_SECOND - 4, 54 if outcome.truth else 66 + lane
            shapes.append(f'<text x="{x:.0f}" y="{y}">{mark}</text>')
        shapes.append("</g>")
    width = (stream.seconds + 3) * _PIXELS_A_SECOND
    return (
        f'<h3>{escape(stream.source)}</h3><div class="wide">'
        f'<svg role="img" width="{width:.0f}" height="84">{"".join(shapes)}</svg></div>'
    )
