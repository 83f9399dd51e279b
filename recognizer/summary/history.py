"""What happened, as one table of events, from event logs and from recordings."""

import codecs
import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import get_args

import polars as pl

from recognizer.core.events import Event, Posture
from recognizer.service.messages import Stamper
from recognizer.service.outputs.event_log import log_files
from skeleton_drivers import InputError
from skeleton_drivers.source import encodable

log = logging.getLogger(__name__)

SCHEMA = pl.Schema(
    {
        "type": pl.String,
        "run": pl.String,
        "seq": pl.Int64,
        "sent": pl.Float64,  # Unix time; null for a recording that has no date
        "source": pl.String,
        "body": pl.Int64,
        "label": pl.String,
        "time": pl.Float64,
        "start": pl.Float64,
    }
)
_TYPES = "action.start", "action.end", "body.enter", "body.leave", "posture"
_HEAD_BYTES = 4096
_LAST_TIME = 2**34  # Unix time; any system can give a date up to this one


def is_log(path: Path) -> bool:
    """An empty file counts, since a daemon that has seen nobody leaves one."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES).replace(b"\0", b"")
    return not head.strip() or all(key in head for key in (b'"run":', b'"seq":', b'"sent":'))


def with_rotated(logs: Iterable[Path]) -> list[Path]:
    """Each log and the older files that it was rotated into, once each."""
    found = (older for path in logs for older in log_files(path) if older.is_file())
    return list({path.resolve(): path for path in found}.values())


def read_log(path: Path) -> pl.DataFrame:
    """Lines that a crash or a full disk has cut short are left out, with a warning."""
    data = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8")
    lines = [line for line in map(bytes.strip, data.splitlines()) if line]
    whole = [line for line in lines if line.startswith(b"{") and line.endswith(b"}")]
    if len(whole) < len(lines):
        log.warning("%s: left out %d lines that hold no whole event", path, len(lines) - len(whole))
    try:
        events = pl.read_ndjson(b"\n".join(whole), schema=SCHEMA) if whole else SCHEMA.to_frame()
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{path} is damaged, or is not an event log: {error}") from None
    events = events.filter(pl.col("type").is_in(_TYPES))
    sound = pl.all_horizontal(
        pl.col("sent").is_between(0, _LAST_TIME),
        pl.col("time").is_between(0, _LAST_TIME),
        pl.col("start").fill_null(0).is_between(0, _LAST_TIME),
        pl.col("run", "seq", "source", "body").is_not_null(),
        pl.col("label").is_not_null() | pl.col("type").str.starts_with("body"),
        pl.col("label").is_in(get_args(Posture)) | (pl.col("type") != "posture"),
    )
    if len(faulty := events.filter(~sound.fill_null(False))):
        raise InputError(
            f"{path}: an event has a missing or impossible value: {faulty.row(0, named=True)}"
        )
    return events


def table_of(events: Sequence[Event], started: float | None) -> pl.DataFrame:
    """A recording's events as a daemon would have logged them from the Unix time `started`."""
    stamper = Stamper()
    rows = [stamper.message(event).fields | {"source": encodable(event.source)} for event in events]
    sent = pl.lit(started, pl.Float64) + pl.col("time")
    return pl.DataFrame(rows, SCHEMA).with_columns(sent=sent)


def joined(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """An event that stands in two files, as in a log and its backup, counts once."""
    return pl.concat([SCHEMA.to_frame(), *tables]).unique(["run", "type", "seq"])
