"""Tracking states, as recorders spell them."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.frame import INFERRED, NOT_TRACKED, TRACKED

if TYPE_CHECKING:
    import polars as pl

_WORDS = {
    **dict.fromkeys(("nottracked", "none"), NOT_TRACKED),
    **dict.fromkeys(("inferred", "low"), INFERRED),
    **dict.fromkeys(("tracked", "medium", "high"), TRACKED),
}


def tracking_states(table: "pl.DataFrame") -> NDArray[np.uint8] | None:
    """(rows, columns), if they are on Microsoft's scale: a confidence from 0 to 1 is not.

    States that a filter has smoothed are rounded.
    """
    import polars as pl

    if not table.width:
        return None
    numbers = table.cast(pl.Float32, strict=False)
    if numbers.null_count().row(0) != table.null_count().row(0):
        word = pl.all().cast(pl.String).str.to_lowercase().str.replace(r"[ _]", "")
        digits = word.str.replace(",", ".").replace({w: str(n) for w, n in _WORDS.items()})
        numbers = table.select(digits.cast(pl.Float32, strict=False))
    levels = np.rint(np.nan_to_num(numbers.to_numpy(order="c")))
    if levels.min() < NOT_TRACKED or levels.max() not in (TRACKED, TRACKED + 1):
        return None
    states: NDArray[np.uint8] = np.minimum(levels, TRACKED).astype(np.uint8)
    return states
