"""Commands that run the daemon, or talk to it."""

import gc
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from recognizer.cli.compiling import compiling_ahead
from recognizer.cli.daemon_options import DaemonOptions, with_daemon_options
from recognizer.cli.files import with_hints, with_video_hints
from recognizer.cli.options import Json
from recognizer.cli.output import print_message
from recognizer.cli.sensors import SOURCES, Insecure, Keys
from recognizer.cli.signals import on_stop
from recognizer.service.messages import DEFAULT_ADDRESS, HISTORY_TOPICS, Message
from skeleton_drivers import InputError
from skeleton_drivers.files import NO_HINTS, Hints

if TYPE_CHECKING:
    from recognizer.service.settings import Settings
    from skeleton_drivers import Source

# How long a frame may wait for the GIL; Python's own choice is 5 ms. Windows counts this wait in
# whole milliseconds, and threads spin if it rounds to none.
_SWITCH_SECONDS = 1e-3 if sys.platform == "win32" else 50e-6
_YOUNG_OBJECTS = 700  # between collections, so that each is brief


@with_daemon_options
@with_video_hints
def demo(
    options: DaemonOptions,
    webcam: Annotated[bool, typer.Option("--webcam", help="Watch you instead.")] = False,
    hints: Hints = NO_HINTS,
) -> None:
    """Run the daemon on a simulated performer, and print the events."""
    from skeleton_drivers import open_source

    source = open_source("webcam" if webcam else "simulated", hints=hints)
    _run([source], options.settings(trial=not webcam), options, hints, printing=True)


@with_daemon_options
@with_hints
def serve(
    options: DaemonOptions,
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE",
            help=SOURCES,
        ),
    ],
    hints: Hints = NO_HINTS,
) -> None:
    """Run the daemon on one or more sources, until it is stopped."""
    from recognizer.service.inputs.playlist import Playlist
    from skeleton_drivers.opening import is_live, open_source

    settings = options.settings(trial=False, inputs=sources)
    hints = hints.for_files(several=len(sources) > 1)
    opened: list[Source] = []
    for name in sources:
        source = open_source(name, hints=hints, security=settings.security)
        opened.append(source if is_live(name) else Playlist([name], hints=hints))
    _run(opened, settings, options, hints, printing=options.json)


@with_daemon_options
@with_hints
def replay(
    options: DaemonOptions,
    files: Annotated[list[str], typer.Argument(metavar="FILE", help="Played one by one.")],
    speed: Annotated[str, typer.Option(metavar="X|max", help="1 is real time.")] = "1",
    loop: Annotated[bool, typer.Option("--loop", help="Start again at the end.")] = False,
    wait_for_subscriber: Annotated[
        bool,
        typer.Option(
            "--wait-for-subscriber",
            help="Start when somebody subscribes, and slow down rather than lose a message.",
        ),
    ] = False,
    hints: Hints = NO_HINTS,
) -> None:
    """Run the daemon on recordings until they end, and print the events."""
    from recognizer.service.inputs.playlist import Playlist
    from skeleton_drivers.replay import MAX_SPEED

    try:
        pace = MAX_SPEED if speed.lower() == "max" else float(speed)
    except ValueError:
        raise InputError(f"--speed takes a number above 0, or max, not {speed!r}") from None
    settings = replace(
        options.settings(trial=True, inputs=files),
        wait_for_subscriber=wait_for_subscriber,
        until_played=True,
    )
    hints = hints.for_files(several=len(files) > 1)
    playlist = Playlist(files, speed=pace, loop=loop, hints=hints)
    _run([playlist], settings, options, hints, printing=True)


def listen(
    addresses: Annotated[
        list[str] | None,
        typer.Argument(metavar="ADDRESS", help=f"Daemons; by default {DEFAULT_ADDRESS}."),
    ] = None,
    topic: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PREFIX",
            help="Such as action/wave/, label/ or status/. By default action/, body/ and posture/.",
        ),
    ] = None,
    json: Json = False,
    keys: Keys = None,
    insecure: Insecure = False,
) -> None:
    """Print the messages of one or more daemons."""
    from recognizer.service.subscriber import receive
    from skeleton_drivers.security import Security

    addresses = addresses or [DEFAULT_ADDRESS]
    messages = receive(addresses, topic or [*HISTORY_TOPICS], Security(keys, insecure), None)
    with suppress(KeyboardInterrupt):
        print(f"Listening to {', '.join(addresses)}", file=sys.stderr)
        for _, message in messages:
            print_message(message, json)


def keys(
    folder: Annotated[Path, typer.Argument(help="Made if it is missing.")] = Path("keys"),
    client: Annotated[str, typer.Option(metavar="NAME", help="Who the keys are for.")] = "client",
) -> None:
    """Make the CURVE keys that let another machine subscribe or send frames."""
    from skeleton_drivers.security import make_keys

    for path in make_keys(folder, client):
        print(path)
    print(
        f"Start the daemon with --keys {folder}. Copy server.key and {client}.key_secret to a "
        "folder on the other machine, and give --keys there too.",
        file=sys.stderr,
    )


@dataclass
class _Printer:
    """The output that prints events. `broken` says that the reader of a pipe has gone."""

    as_json: bool
    on_broken: Callable[[], None]
    broken: bool = False
    name = "printer"
    topics = HISTORY_TOPICS

    def write(self, message: Message) -> None:
        try:
            print_message(message.fields, self.as_json)
        except OSError:
            self.broken = True
            self.on_broken()

    def close(self) -> None:
        pass


def _run(
    sources: Sequence["Source"],
    settings: "Settings",
    options: DaemonOptions,
    hints: Hints,
    printing: bool,
) -> None:
    from recognizer.cli.logs import logging_to_stderr

    settings = replace(settings, pose_model=hints.pose_model, field_of_view=hints.field_of_view)
    printer = _Printer(options.json, lambda: daemon.stop())
    with ExitStack() as stopping, logging_to_stderr(options.log_level, options.log_json):
        with compiling_ahead():  # before the imports, which it then overlaps
            from recognizer.service.daemon import Daemon
            from recognizer.service.supervisor import Supervisor

            daemon: Daemon = Daemon(sources, settings, [printer] if printing else [])
        supervisor = Supervisor(daemon)
        sys.setswitchinterval(_SWITCH_SECONDS)
        gc.freeze()  # or a full collection would walk all that was imported, for tens of ms
        gc.set_threshold(_YOUNG_OBJECTS)
        stopping.enter_context(on_stop(lambda *_: daemon.stop()))
        supervisor.run()
    if failure := daemon.threads.failure:
        print(f"error: {failure}", file=sys.stderr, flush=True)
    if failure or printer.broken or not daemon.threads.join(0):
        os._exit(1 if failure else 0)  # a plain exit would wait to flush a pipe that nobody reads
