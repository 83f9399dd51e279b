"""ELAN's annotation files, in which people label a recording on a time line."""

import mimetypes
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from glob import escape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from skeleton_drivers.drafts import replacing
from skeleton_drivers.errors import InputError
from skeleton_drivers.examples import Span
from skeleton_drivers.files.formats import RECORDING_SUFFIXES
from skeleton_drivers.video import is_video

SUFFIX = ".eaf"

_RECORDING = "recording"  # the property that names it, since ELAN plays only sound and video
_BODY_TIER = re.compile(r"body\s*(\d{1,20})\b.*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Annotation:
    """A span on a tier, with the body that the tier's name gives and its participant."""

    span: Span
    tier: str
    body: int | None
    person: str


def write_elan(path: Path, recording: Path, spans: Iterable[tuple[int, Span]]) -> None:
    """`spans` go with their bodies' ids. Each body has a tier, or more if its spans overlap."""
    from pympi.Elan import Eaf, to_string

    document = Eaf(author="")
    document.remove_tier("default")
    try:
        relative = Path(os.path.relpath(recording, path.parent)).as_posix()
    except ValueError:  # on Windows, it is on another drive
        relative = recording.resolve().as_posix()
    if not relative.isprintable():
        raise InputError(f"an ELAN file cannot hold the name {relative!r}; rename the recording")
    document.add_property(_RECORDING, relative)
    if is_video(recording):
        kind = mimetypes.guess_type(recording)[0] or "video/*"
        document.add_linked_file(recording.resolve().as_uri(), f"./{relative}", kind)
    ends: dict[str, int] = {}
    for body, span in sorted(spans, key=lambda each: (each[0], each[1].start)):
        start = round(span.start * 1000)
        tiers = (f"body {body}" + f" ({n})" * (n > 1) for n in range(1, len(ends) + 2))
        tier = next(tier for tier in tiers if ends.get(tier, 0) <= start)
        if tier not in ends:
            document.add_tier(tier)
        ends[tier] = max(round(span.end * 1000), start + 1)
        document.add_annotation(tier, start, ends[tier], span.label)
    if not ends:
        document.add_tier("actions")
    with replacing(path) as draft:
        text = f'<?xml version="1.0" encoding="UTF-8"?>\n{to_string(document)}'
        draft.write_text(text, encoding="utf-8")


def _recording(path: Path, document: Any) -> tuple[Path, float]:
    """The file that is annotated, and its time at which ELAN's time line starts."""
    named = [
        path.parent / value for key, value in document.properties if key == _RECORDING and value
    ]
    found = [(file, 0.0) for file in (*named, *(path.with_name(file.name) for file in named))]
    alike = sorted(path.parent.glob(f"{escape(path.stem)}.*"))
    if not named:
        found += [(f, 0.0) for s in RECORDING_SUFFIXES for f in alike if f.suffix.lower() == s]
        for media in document.media_descriptors:
            file = path.parent / unquote(media.get("RELATIVE_MEDIA_URL") or "")
            origin = int(media.get("TIME_ORIGIN") or 0) / 1000
            found += [(file, origin)] if file.is_file() and is_video(file) else []
    if recording := next((each for each in found if each[0].is_file()), None):
        return recording
    name = named[0].name if named else f"{path.stem}.skel"
    raise InputError(f"{path}: its recording was not found; put {name} beside it")


def _annotations(document: Any, origin: float) -> Iterator[Annotation]:
    """Those of the tiers that are named for a body or, if none is, of all independent tiers."""
    tiers = {tier: document.get_parameters_for_tier(tier) for tier in document.get_tier_names()}
    bodies = {tier: int(found[1]) for tier in tiers if (found := _BODY_TIER.fullmatch(tier))}
    for tier in bodies or [tier for tier, about in tiers.items() if not about.get("PARENT_REF")]:
        for start, end, label, *_ in document.get_annotation_data_for_tier(tier):
            span = Span(label or "", start / 1000 + origin, end / 1000 + origin)
            yield Annotation(span, tier, bodies.get(tier), tiers[tier].get("PARTICIPANT") or "")


def read_elan(path: Path) -> tuple[Path, list[Annotation]]:
    """The recording, and what is annotated in it."""
    from pympi.Elan import Eaf

    try:
        document = Eaf(path, suppress_version_warning=True)
        recording, origin = _recording(path, document)
        return recording, list(_annotations(document, origin))
    except (OSError, InputError):
        raise
    except Exception as error:  # the library raises this very class
        raise InputError(f"{path} is not a whole ELAN file: {error!r}") from None
