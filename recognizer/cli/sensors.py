"""Commands that take a source's frames elsewhere: to a file, or to another machine."""

import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import Annotated

import typer

from recognizer.cli.destination import Kind, check_destination
from recognizer.cli.files import with_video_hints
from recognizer.cli.options import Overwrite
from skeleton_drivers import Frame, InputError, Replay, SkelWriter, Source, open_source
from skeleton_drivers.files import NO_HINTS, Hints
from skeleton_drivers.opening import is_live
from skeleton_drivers.skel import new_skel
from skeleton_drivers.source import gist

_REPORT_SECONDS = 0.5
_QUIET_SECONDS = 10.0  # between two reports of refused frames

SOURCES = "kinect2, azure, webcam, webcam:N, simulated, tcp://HOST:PORT to listen on, or a file."

SourceName = Annotated[str, typer.Argument(metavar="SOURCE", help=SOURCES)]
Keys = Annotated[
    Path | None,
    typer.Option(metavar="FOLDER", help="CURVE keys, from `recognizer keys`, for the network."),
]
Insecure = Annotated[
    bool, typer.Option("--insecure", help="Allow addresses beyond this machine without keys.")
]


@with_video_hints
def record(
    source: SourceName,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="A .skel file.")],
    seconds: Annotated[
        float | None, typer.Option(min=0, help="Stop this long after the first frame.")
    ] = None,
    overwrite: Overwrite = False,
    keys: Keys = None,
    insecure: Insecure = False,
    hints: Hints = NO_HINTS,
) -> None:
    """Save a source's frames, until it ends or you press Ctrl-C."""
    from skeleton_drivers.security import Security

    if output.suffix.lower() != ".skel":
        raise InputError(f"{output}: a recording's name ends in .skel; `convert` makes CSV from it")
    check_destination(output, Kind.RECORDING, [source], overwrite=overwrite)
    output.parent.mkdir(parents=True, exist_ok=True)
    with closing(open_source(source, hints=hints, security=Security(keys, insecure))) as opened:
        writer = _write(output, opened, opened if seconds is None else _first(seconds, opened))
    if writer is None:
        raise InputError(f"{source} gave no frame, so {output} was not written")
    writer.path.replace(output)
    _say(f"{output}: {writer.frames} frames recorded")


def _write(output: Path, source: Source, frames: Iterable[Frame]) -> SkelWriter | None:
    """From the first frame on. If `output` exists, to a file beside it: a kill then keeps both."""
    writer = None
    with ExitStack() as files, _watching(source):
        for frame in frames:
            if writer is None:
                writer = files.enter_context(new_skel(output))
                if writer.path != output:
                    _say(f"{writer.path}: recording, to replace {output} at the end")
            writer.write(frame)
    return writer if writer and writer.frames else None


@with_video_hints
def forward(
    source: SourceName,
    to: Annotated[str, typer.Option(metavar="ADDRESS", help="The tcp://HOST:PORT being served.")],
    keys: Keys = None,
    insecure: Insecure = False,
    hints: Hints = NO_HINTS,
) -> None:
    """Send a source's frames to a daemon on another machine. A file plays in real time."""
    from skeleton_drivers.security import Security
    from skeleton_drivers.sensors.sender import Sender

    security, live = Security(keys, insecure), is_live(source)
    absent = f"{to}: waiting for a daemon there with {'these' if keys else 'no'} keys"
    with (
        Sender(to, security) as sender,
        closing(
            open_source(source, hints=hints, security=security)
            if live
            else Replay(source, hints=hints)
        ) as opened,
        _watching(opened),
    ):
        delivering = sender.wait(_REPORT_SECONDS)
        _say(f"{to}: connected" if delivering else absent)
        while not live and not sender.wait(_REPORT_SECONDS):
            pass  # a file can wait, so that none of it is lost
        quiet_until = -_QUIET_SECONDS
        for frame in opened:
            if sender.send(frame) != delivering:
                delivering = not delivering
                _say(f"{to}: connected" if delivering else absent)
            if (refusal := sender.refusal()) and frame.time >= quiet_until:
                quiet_until = frame.time + _QUIET_SECONDS
                _say(f"{to}: refused: {refusal}")
    _say(f"{to}: {sender.sent} frames sent, {sender.dropped} dropped")


def _first(seconds: float, source: Source) -> Iterator[Frame]:
    frames = iter(source)
    if (first := next(frames, None)) is not None:
        yield first
        yield from takewhile(lambda frame: frame.time - first.time < seconds, frames)


@contextmanager
def _watching(source: Source) -> Iterator[None]:
    """Says each change in the source's state. Ctrl-C ends the block quietly."""
    done = threading.Event()

    def watch() -> None:
        said = ""
        while not done.wait(_REPORT_SECONDS):
            health = source.health()
            line = f"{source.name}: {health.state}"
            if health.detail and health.state != "running":
                line += f": {health.detail}"
            if gist(line) != said:
                said = gist(line)
                _say(line)

    watcher = threading.Thread(target=watch, name="health")
    watcher.start()
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        done.set()
        watcher.join()


def _say(line: str) -> None:
    sys.stderr.write(f"{line}\n")
