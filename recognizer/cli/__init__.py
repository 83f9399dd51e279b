"""The `recognizer` command. Each command imports what it needs when it runs, to start quickly."""

import os
import sys
from collections.abc import Callable

import typer

from recognizer.cli import archive, daemon, files, learning, sensors
from skeleton_drivers import InputError

app = typer.Typer(
    help="Tells other programs what each person in front of a skeleton sensor is doing.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

_COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Run": [daemon.demo, daemon.serve, daemon.replay, daemon.listen, daemon.keys],
    "Learn": [learning.train, learning.evaluate, archive.label, archive.classify],
    "Recordings": [files.inspect, files.convert, sensors.record, sensors.forward],
}
for panel, commands in _COMMANDS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)


def main() -> None:
    """Runs a command. A user's mistake is one message on standard error, and exit status 1."""
    try:
        app(prog_name="recognizer")
    except InputError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        where = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        sys.exit(f"error: {where}{error.strerror or error}")
