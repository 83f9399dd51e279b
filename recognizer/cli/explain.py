"""`explain`: which joints move most in a recording, and when."""

from pathlib import Path
from typing import Annotated

import typer

from recognizer.cli.destination import Kind, check_destination
from recognizer.cli.files import with_hints
from recognizer.cli.options import Json, Overwrite
from recognizer.cli.output import print_json, printable
from skeleton_drivers import InputError
from skeleton_drivers.files import NO_HINTS, Hints

_KINDS = ("png", "svg", "pdf")
_MOST_FILES, _MOST_RANKS, _LONGEST_SEGMENT = 20, 6, 2


@with_hints
def explain(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Recordings to compare.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="A .png, .svg or .pdf file to write.",
            show_default="the first file's name, as .png, in this folder",
        ),
    ] = None,
    top: Annotated[int, typer.Option(min=1, max=_MOST_RANKS, help="Ranks to show.")] = 3,
    segment: Annotated[float, typer.Option(help="Seconds over which joints are ranked.")] = 0.2,
    overwrite: Overwrite = False,
    json: Json = False,
    hints: Hints = NO_HINTS,
) -> None:
    """Draw which joints are the most informative over time, and how often."""
    output = output or Path(f"{Path(files[0]).stem}.png")
    kind = output.suffix.lower().removeprefix(".")
    if kind not in _KINDS:
        raise InputError(f"{output}: the picture's name must end in .png, .svg or .pdf")
    check_destination(output, Kind.PICTURE, files, overwrite=overwrite)
    if len(files) > _MOST_FILES:
        raise InputError(f"one picture holds at most {_MOST_FILES} recordings, not {len(files)}")
    if not 0 < segment <= _LONGEST_SEGMENT:
        raise InputError(f"--segment must be over 0 and at most {_LONGEST_SEGMENT}, not {segment}")

    from recognizer.cli.pictures import picture
    from recognizer.methods.papers.angles import ANGLES
    from recognizer.methods.papers.explanation import explanation
    from recognizer.storage import write_whole
    from skeleton_drivers.files import read_recording

    hints = hints.for_files(several=len(files) > 1)
    explanations = [explanation(read_recording(file, hints), top, segment) for file in files]
    write_whole(output, picture(explanations, kind))
    for file, explained in zip(files, explanations, strict=True):
        first = explained.shares[0]
        joints = {ANGLES[i]: round(first[i].item(), 3) for i in (-first).argsort() if first[i]}
        if json:
            print_json({"source": file, "output": str(output), "joints": joints})
        else:
            shares = ", ".join(f"{name} {share:.0%}" for name, share in joints.items())
            print(printable(f"{file}: {shares or 'no joint moves'}"))
    if not json:
        print(printable(f"Wrote {output}"))
