"""Cells that come back from a spreadsheet as they went in."""

import re

from skeleton_drivers.errors import InputError

_FORMULA_START = r"(?='*[=+@\t\r-])"
_MOST_DIGITS = 11  # Excel rounds a longer number, and saves it as 7.20576E+16


def text_cell(text: str) -> str:
    """With an apostrophe before it if a spreadsheet would run it as a formula."""
    return re.sub(f"^{_FORMULA_START}", "'", text)


def cell_text(cell: str) -> str:
    """Undoes `text_cell`."""
    return re.sub(f"^'{_FORMULA_START}", "", cell)


def id_cell(body: int) -> str:
    """A body's id, made text if it is too long for a spreadsheet's numbers."""
    return str(body) if body < 10**_MOST_DIGITS else f"id {body}"


def cell_id(cell: str) -> int | None:
    """Undoes `id_cell`. An empty cell gives None."""
    if found := re.fullmatch(r"(?:id|body|')?\s*([0-9]{1,20})(?:[.,]0*)?", cell, re.IGNORECASE):
        return int(found[1])
    if cell:
        raise InputError(
            f"expected a body's id, not {cell[:40]!r}. So that a spreadsheet does not round a "
            "long one, write it as `id 72057594037928001`"
        )
    return None
