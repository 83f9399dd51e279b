"""The `recognizer` command. Each command imports what it needs when it runs, to start quickly."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from recognizer.cli import archive, daemon, explain, files, learning, sensors, summary
from recognizer.cli.output import printable
from recognizer.cli.signals import on_stop
from skeleton_drivers import InputError

app = typer.Typer(
    help="Tells other programs what each person in front of a skeleton sensor is doing.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("skeleton-recognizer"))
        raise typer.Exit


@app.callback()
def _before_any(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


_YOUNG_OBJECTS = 100_000
_COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Run": [daemon.demo, daemon.serve, daemon.replay, daemon.listen, daemon.keys],
    "Learn": [learning.train, learning.evaluate, archive.label, archive.classify],
    "Recordings": [
        *(files.inspect, files.convert, explain.explain, summary.summary),
        *(sensors.record, sensors.forward),
    ],
}
for panel, commands in _COMMANDS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)


def main() -> None:
    """Runs a command. A user's mistake is one message on standard error, and exit status 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe could not hold every label
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Imports make a great many objects and next to no garbage: looking for it costs 0.3 s.
    gc.set_threshold(_YOUNG_OBJECTS)
    atexit.register(gc.freeze)
    try:
        with on_stop(signal.default_int_handler):  # so that every command ends as on Ctrl-C
            app(prog_name="recognizer")
    except InputError as error:
        sys.exit(printable(f"error: {error}"))
    except OSError as error:
        where = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        sys.exit(printable(f"error: {where}{error.strerror or error}"))
