"""Adds a history up by the hours of a local clock."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import get_args

import polars as pl

from recognizer.core.events import Posture
from skeleton_drivers import InputError

UNKNOWN = "unknown"
POSTURES = (*get_args(Posture), UNKNOWN)
HOUR = "day", "hour", "utc_offset"
"""The columns that name an hour. The night on which summer time ends has one hour twice."""

_QUARTER = 900  # seconds; every time zone's hours begin on a quarter of an hour of UTC
_LONGEST_STAY = 366 * 24 * 3600
_PERSON = "run", "source", "body"


@dataclass(frozen=True, slots=True)
class Totals:
    """Both tables have the columns `source`, `quarter` (of an hour), those of `HOUR` and `label`.

    The times are null for a recording that has no date.

    Attributes:
        postures: With the `amount` of seconds, added up over people.
        actions: With the `amount` of starts.
    """

    postures: pl.DataFrame
    actions: pl.DataFrame

    @property
    def labels(self) -> list[str]:
        return self.actions["label"].unique().sort().to_list()

    def by(self, *keys: str) -> list[tuple[tuple[object, ...], list[float], list[int]]]:
        """In order: the values of `keys`, seconds in each of `POSTURES`, and each label's count."""
        both = pl.concat([self.postures, self.actions], how="vertical_relaxed")
        order = "hour" if keys == ("hour",) else "quarter"
        groups = (
            both.sort(order, "source", nulls_last=True).select(keys).unique(maintain_order=True)
        )
        seconds, counts, labels = _sums(self.postures, keys), _sums(self.actions, keys), self.labels
        return [
            (
                group,
                [seconds.get((*group, posture), 0.0) for posture in POSTURES],
                [int(counts.get((*group, label), 0)) for label in labels],
            )
            for group in groups.iter_rows()
        ]


def _sums(table: pl.DataFrame, keys: Sequence[str]) -> dict[tuple[object, ...], float]:
    sums = table.group_by(*keys, "label").agg(pl.col("amount").sum())
    return {row[:-1]: row[-1] for row in sums.iter_rows()}


def _stays(events: pl.DataFrame) -> pl.DataFrame:
    """Each time for which a person kept a posture: its `sent`, `label` and `seconds`.

    Lengths are taken from the source's clock, which is right in a fast replay too. Somebody
    who never leaves, because the daemon was killed or still runs, stays until its last event.
    """
    kind, time = pl.col("type"), pl.col("time")
    is_posture, leaves = kind == "posture", kind == "body.leave"
    rest = pl.max_horizontal(
        time.max().over("run", "source") - time,
        pl.col("sent").max().over("run") - pl.col("sent"),
    )
    changes = (
        events.with_columns(rest=rest)
        .sort("time", leaves, kind != "body.enter", "seq")
        .filter(is_posture | leaves | pl.struct(_PERSON).is_first_distinct())
    )
    stays = changes.with_columns(
        seconds=(time.shift(-1).over(_PERSON) - time).fill_null(pl.col("rest")),
        label=pl.when(is_posture).then("label").otherwise(pl.lit(UNKNOWN)),
    ).filter(~leaves, pl.col("seconds") > 0)
    if len(endless := stays.filter(pl.col("seconds") > _LONGEST_STAY)):
        raise InputError(
            f"{endless['source'][0]}: its clock jumps by over a year with somebody in view"
        )
    return stays


def _quarter(time: pl.Expr) -> pl.Expr:
    return (time // _QUARTER).cast(pl.Int64)


def _shared_out(stays: pl.DataFrame) -> pl.DataFrame:
    """Each stay's `amount` of seconds in each `quarter` that it touches."""
    start, end, quarter = pl.col("sent"), pl.col("sent") + pl.col("seconds"), pl.col("quarter")
    parts = stays.select(
        "source",
        "label",
        "sent",
        "seconds",
        quarter=pl.int_ranges(_quarter(start), _quarter(end) + 1),
    )
    within = pl.min_horizontal(end, (quarter + 1) * _QUARTER) - pl.max_horizontal(
        start, quarter * _QUARTER
    )
    return (
        parts.explode("quarter")
        .with_columns(amount=within.fill_null(pl.col("seconds")))
        .filter(pl.col("amount") > 0)
    )


def _on_the_clock(amounts: pl.DataFrame, zone: tzinfo | None) -> pl.DataFrame:
    sums = amounts.group_by("source", "quarter", "label").agg(pl.col("amount").sum())
    clock = []
    for quarter in sums["quarter"].drop_nulls().unique():
        local = datetime.fromtimestamp(quarter * _QUARTER, UTC).astimezone(zone)
        clock.append((quarter, local.date(), local.hour, local.isoformat()[19:]))
    schema = pl.Schema(
        {"quarter": pl.Int64, "day": pl.Date, "hour": pl.Int64, "utc_offset": pl.String}
    )
    return sums.join(pl.DataFrame(clock, schema, orient="row"), "quarter", "left")


def totals_of(events: pl.DataFrame, zone: tzinfo | None = None) -> Totals:
    """From a table of `history.SCHEMA`, on the clock of `zone`, or else of this computer."""
    began = pl.col("sent") - pl.col("time") + pl.col("start").fill_null(pl.col("time"))
    starts = events.filter(type="action.start").with_columns(quarter=_quarter(began), amount=1)
    return Totals(_on_the_clock(_shared_out(_stays(events)), zone), _on_the_clock(starts, zone))
