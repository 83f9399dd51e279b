"""Progress bars on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from multiprocessing import parent_process
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress


@contextmanager
def progress_bar(shown: bool = True) -> Iterator[Callable[[str, float], None]]:
    """Gives a function to call with a stage's name and the fraction of all work that is done.

    Bars may be nested. Only the main process draws them, and only on a terminal.
    """
    if not (shown and sys.stderr and sys.stderr.isatty()) or parent_process():
        yield lambda stage, fraction: None
        return
    bars = _bars()
    task = bars.add_task("", total=1)
    bars.start()
    try:
        yield lambda stage, fraction: bars.update(task, description=stage, completed=fraction)
    finally:
        bars.remove_task(task)
        if not bars.tasks:
            bars.stop()


@cache
def _bars() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
