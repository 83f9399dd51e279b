"""`inspect` and `convert`, and the options with which any command reads a file."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from recognizer.cli.destination import Kind, check_destination
from recognizer.cli.option_groups import option_group
from recognizer.cli.options import Json, Overwrite
from recognizer.cli.output import print_json
from skeleton_drivers import InputError
from skeleton_drivers.files import NO_HINTS, Hints

if TYPE_CHECKING:
    from skeleton_drivers.files.summary import Summary

_HINTS = {
    "units": (str, "UNIT", "Of the positions: m, cm, mm or in."),
    "axes": (str, "X,Y,Z", "The file's axes that point right, up and away, such as x,z,-y."),
    "rate": (float, "HZ", "Frames a second, in place of the file's clock."),
    "time_unit": (str, "UNIT", "Of the time column: s, ms, us, ticks or ns."),
    "layout": (str, "NAME", "Of unnamed joints: kinect2, azure, mediapipe, coco, h36m..."),
    "skeleton": (Path, "FILE", "The ASF file that an AMC file moves."),
}
_VIDEO_HINTS = {
    "pose_model": (Path, "FILE", "A MediaPipe .task file, in place of the one that is downloaded."),
    "field_of_view": (float, "DEGREES", "Across the picture's longer side. By default 60."),
}
_MOST_PEOPLE_SHOWN = 20


def _hint_options(panel: str, hints: Mapping[str, tuple[Any, str, str]]) -> dict[str, Any]:
    options = {}
    for name, (kind, metavar, text) in hints.items():
        flag = f"--{name.replace('_', '-')}"
        option = typer.Option(flag, metavar=metavar, help=text, rich_help_panel=panel)
        options[name] = Annotated[kind | None, option]
    return options


_VIDEO_OPTIONS = _hint_options("A webcam or a video", _VIDEO_HINTS)

with_hints = option_group(
    "hints", Hints, _hint_options("If a file is unclear", _HINTS) | _VIDEO_OPTIONS
)
"""Replaces a command's parameter `hints: Hints = NO_HINTS` with an option for each hint."""

with_video_hints = option_group("hints", Hints, _VIDEO_OPTIONS)
"""The same, with only the hints for a webcam or a video."""


def _recording_lines(summary: "Summary") -> Iterator[tuple[str, object]]:
    yield "format", summary.format
    yield "layout", f"{summary.layout}, {len(summary.joints)} joints"
    yield "units", summary.units
    yield "axes", summary.axes
    yield "clock", summary.clock
    if summary.started:
        yield "started", summary.started
    rate = f", {summary.rate:g} Hz" if summary.rate else ""
    yield "frames", f"{summary.frames} in {summary.seconds:.2f} s{rate}"
    yield "empty", f"{summary.empty_frames} frames show nobody"
    yield "gaps", f"{summary.gaps}, the longest {summary.longest_gap:.2f} s" if summary.gaps else 0
    lacking = f"; never seen: {', '.join(summary.lacking)}" if summary.lacking else ""
    yield "missing", f"{summary.missing:.1%} of the standard joints{lacking}"
    yield "people", len(summary.people)
    for person in summary.people[:_MOST_PEOPLE_SHOWN]:
        tall = f", about {person.height:.1f} m tall" if person.height else ""
        when = f"{person.first:.2f} to {person.last:.2f} s"
        yield "", f"body {person.body}: {when}{tall}, upright {person.upright:.0%} of the time"


def _is_model(name: str) -> bool:
    path = Path(name)
    return path.suffix.lower() == ".safetensors" or not (path.suffix or path.exists())


@with_hints
def inspect(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Recordings, or models by file or name.")
    ],
    json: Json = False,
    hints: Hints = NO_HINTS,
) -> None:
    """Shows what was understood of a recording, or what a model holds."""
    from skeleton_drivers.files.formats import understand
    from skeleton_drivers.files.summary import summarise

    hints = hints.for_files(several=len(files) > 1)
    for file in files:
        if _is_model(file):
            from recognizer.storage import describe, load_model

            record = describe(load_model(file))
            lines = list(record.items())
        else:
            summary = summarise(understand(file, hints))
            record, lines = asdict(summary), list(_recording_lines(summary))
        if json:
            print_json(record)
            continue
        width = max(len(name) for name, _ in lines)
        for line in (file, *(f"  {name:{width}}  {_plain(value)}" for name, value in lines)):
            print("".join(c if c.isprintable() else repr(c)[1:-1] for c in line))


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_plain(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_plain, value))
    return f"{value:.4g}" if isinstance(value, float) else str(value)


@with_hints
def convert(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A recording in any format.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .csv or .skel file to write.")],
    overwrite: Overwrite = False,
    json: Json = False,
    hints: Hints = NO_HINTS,
) -> None:
    """Writes a recording as .csv or .skel: in metres, upright, with the standard joint names."""
    from skeleton_drivers.files import read_recording, write_csv
    from skeleton_drivers.files.formats import open_frames
    from skeleton_drivers.files.writing import write_skel

    suffix = output.suffix.lower()
    if suffix not in (".csv", ".skel"):
        raise InputError(f"{output}: the output's name must end in .csv or .skel")
    kind = Kind.TABLE if suffix == ".csv" else Kind.RECORDING
    check_destination(output, kind, [file], overwrite=overwrite)
    if suffix == ".csv":
        recording = read_recording(file, hints)
        write_csv(output, recording)
        frames = len(recording)
    else:
        frames = write_skel(output, *open_frames(file, hints))
    if json:
        print_json({"source": file, "output": str(output), "frames": frames})
    else:
        print(f"Wrote {frames} frames to {output}")
