"""Options that several commands share."""

from typing import TYPE_CHECKING, Annotated

import typer

from skeleton_drivers import InputError

if TYPE_CHECKING:
    from recognizer.core.following import Following

_WHO = "Who is followed"

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]
ModelName = Annotated[
    str, typer.Option("--model", metavar="M", help="A file, or a shipped or uploaded model's name.")
]
Sensitivity = Annotated[
    float, typer.Option(min=0, max=1, help="Higher fires more readily; 0.5 is as trained.")
]
ZoneText = Annotated[
    str | None,
    typer.Option(
        "--zone",
        metavar="X1,X2,Z1,Z2",
        help="Only people inside this box on the floor, in metres across and away from the sensor.",
        rich_help_panel=_WHO,
    ),
]
SinglePerson = Annotated[
    bool,
    typer.Option(
        "--single-person",
        help="One person at a time; a bystander never takes over.",
        rich_help_panel=_WHO,
    ),
]
Mirror = Annotated[
    bool,
    typer.Option("--mirror", help="The source shows a mirror image.", rich_help_panel=_WHO),
]
Jobs = Annotated[
    int, typer.Option(metavar="N", min=1, max=256, help="Processes to share the work among.")
]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="A Dask scheduler whose workers share the work."),
]


def following(zone: str | None, single_person: bool, mirror: bool) -> "Following":
    from recognizer.core.following import Following, Zone

    if zone is None:
        return Following(None, single_person, mirror)
    try:
        x_min, x_max, z_min, z_max = map(float, zone.split(","))
    except ValueError:
        raise InputError(
            f"--zone takes four numbers, X1,X2,Z1,Z2, such as -1,1,1.5,3; got {zone!r}"
        ) from None
    return Following(Zone(x_min, x_max, z_min, z_max), single_person, mirror)
