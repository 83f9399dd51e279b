"""Gathers rows that hold one joint each into poses."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError
from skeleton_drivers.files.names import ESSENTIAL, is_joint
from skeleton_drivers.files.orders import FEWEST_JOINTS, MOST_POINTS

if TYPE_CHECKING:
    import polars as pl

_SAMPLE_ROWS = 200
_EVEN = 0.6
_EMPTIEST = 20  # places in the poses for each row; beyond it the rows are not joints of poses


def _names(column: "pl.Series") -> "pl.Series":
    import polars as pl

    return column.cast(pl.String).str.replace(r"[.,]0*$", "")


def find_joint_column(table: "pl.DataFrame", columns: Iterable[int]) -> int | None:
    """The column that names the joints, or else the one that counts them again and again."""
    samples = {at: _names(table[str(at)].head(_SAMPLE_ROWS)).drop_nulls() for at in columns}
    for at, sample in samples.items():
        if sum(map(is_joint, sample.unique())) >= len(ESSENTIAL):
            return at
    for at, sample in samples.items():
        count, cells = sample.n_unique(), sample.to_list()
        counts = cells[:count] in ([str(n + first) for n in range(count)] for first in (0, 1))
        if FEWEST_JOINTS <= count < _SAMPLE_ROWS and counts:
            return at
    return None


def gather(
    path: Path, joints: "pl.Series", others: list["pl.Series"]
) -> tuple[list[str], NDArray[np.intp]]:
    """The joints' names, and for each pose the row of each joint, or -1 where it has none.

    Args:
        joints: The name or number of each row's joint.
        others: The other columns. Those that hold for a whole pose tell poses apart.
    """
    import polars as pl

    table = pl.DataFrame({"joint": joints, **{str(at): other for at, other in enumerate(others)}})
    table = table.with_row_index("row").drop_nulls("joint")
    names = table["joint"].unique(maintain_order=True)
    if not 0 < len(names) <= MOST_POINTS:
        raise InputError(f"{path}: its rows name {len(names)} joints, which is no body's number")
    spelt = _names(names).str.to_lowercase()
    merged = spelt.unique(maintain_order=True).to_list()
    places = [merged.index(name) for name in spelt]
    table = table.with_columns(pl.col("joint").replace_strict(names, places, return_dtype=pl.Int32))
    if (table["joint"].to_numpy() == np.arange(len(table)) % len(merged)).all():  # as is usual
        in_turn = np.append(table["row"].to_numpy(), [-1] * (-len(table) % len(merged)))
        return merged, in_turn.astype(np.intp).reshape(-1, len(merged))
    keys = [str(at) for at in range(len(others)) if _holds_for_a_pose(table, str(at), len(merged))]
    if keys:
        table = table.with_columns(turn=pl.col("row").cum_count().over(*keys, "joint"))
    else:
        table = table.with_columns(turn=(pl.col("joint").diff() <= 0).fill_null(False).cum_sum())
    poses = table.select(pl.col("row").min().over(*keys, "turn").rank("dense") - 1).to_series()
    count = int(poses.to_numpy().max()) + 1
    if count * len(merged) > _EMPTIEST * len(table):
        raise InputError(f"{path}: it is unclear which rows make a frame; add a `frame` column")
    rows = np.full((count, len(merged)), -1, np.intp)
    rows[poses.to_numpy(), table["joint"].to_numpy()] = table["row"].to_numpy()
    return merged, rows


def _holds_for_a_pose(table: "pl.DataFrame", column: str, joints: int) -> bool:
    """Whether it is a time, a frame or a body, unlike a state or a clock read for each row.

    Nearly each of its values then goes with most of the joints, and with each about as often.
    """
    import polars as pl

    rows = pl.col("len")
    pairs = table.group_by(column, "joint").len()
    evenness = pairs.group_by(column).agg(rows.sum() / rows.max() / joints)["len"].to_numpy()
    return len(evenness) > 1 and bool(np.quantile(evenness, 0.25) > _EVEN)
