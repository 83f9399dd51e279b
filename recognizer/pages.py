"""What the self-contained web pages that commands write have in common."""

from collections.abc import Iterable, Sequence
from html import escape

_STYLE = """
:root { color-scheme: light dark }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; text-align: right; border-bottom: 1px solid #8884 }
th:first-child { text-align: left }
.wide { overflow-x: auto }
h3 { font-size: .9rem; margin: 1.2rem 0 0; overflow-wrap: anywhere }
"""


def page(title: str, style: str, parts: Iterable[str]) -> str:
    """`title` is text, and `parts` are HTML."""
    head = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(title)}</title><style>{_STYLE}{style}</style><h1>{escape(title)}</h1>",
    ]
    return "\n".join([*head, *parts, "</html>"])


def table(kind: str, headings: Sequence[str], rows: Iterable[tuple[str, list[str]]]) -> str:
    """Each row is its name as text, and its cells as HTML. `kind` is the table's class."""
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    body = "".join(f"<tr><th>{escape(name)}</th>{''.join(cells)}</tr>" for name, cells in rows)
    return f'<div class="wide"><table class="{kind}"><thead><tr>{head}</thead>{body}</table></div>'
