"""What commands print. Results go to standard output, and progress to standard error."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from skeleton_drivers.progress import progress_bar as progress_bar

_PIPE_COLUMNS = 200  # so that a label is not folded for a file or another program


def printable(text: str) -> str:
    """With control characters spelled out, so that a terminal does not obey them."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def print_json(record: Mapping[str, object]) -> None:
    print(json.dumps(record), flush=True)


def print_message(message: Mapping[str, Any], as_json: bool) -> None:
    print_messages([message], as_json)


def print_messages(messages: Iterable[Mapping[str, Any]], as_json: bool) -> None:
    for message in messages:
        print(json.dumps(message) if as_json else _line(message))
    sys.stdout.flush()


def _line(message: Mapping[str, Any]) -> str:
    if message["type"] == "status":
        text = "; ".join(
            f"{each['source']}: {each['state']}, {each['scene']}, {each['rate']} Hz"
            for each in message["sources"]
        )
    else:
        text = f"{message['time']:8.2f} s  {message['source']}  person {message['body']}  "
        text += f"{message['type']:<12}  {message.get('label') or ''}"
        if "confidence" in message:
            text += f"  {message.get('reason') or format(message['confidence'], '.0%')}"
    return printable(text).rstrip()


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """The first column is aligned left and the others right. Cells are never read as markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    columns = [
        Column(heading, justify="right" if index else "left", overflow="fold")
        for index, heading in enumerate(headings)
    ]
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*map(str, row))
    width = None if sys.stdout.isatty() else _PIPE_COLUMNS
    Console(width=width, markup=False, emoji=False, highlight=False).print(table)
