"""Text files, and the numbers in them."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError

_ONE_WORD_A_LINE = bytes.maketrans(b" \t\r,;", b"\n" * 5)


def read_text(path: Path) -> str:
    """The text of a small UTF-8 file."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(
            f"{path} is not UTF-8 text; save it as UTF-8, in Excel as 'CSV UTF-8'"
        ) from None


def numbers(path: Path, data: bytes, first_line: int = 1) -> NDArray[np.float64]:
    """Every number in `data`, which is the part of `path` from `first_line` on."""
    import polars as pl

    try:
        column = pl.read_csv(
            data.translate(_ONE_WORD_A_LINE),
            has_header=False,
            schema={"number": pl.Float64},
            quote_char=None,
            raise_if_empty=False,
        )
    except pl.exceptions.PolarsError:
        for number, line in enumerate(data.splitlines(), first_line):
            for word in line.translate(_ONE_WORD_A_LINE).decode(errors="replace").split():
                if pl.Series([word]).cast(pl.Float64, strict=False).has_nulls():
                    raise InputError(
                        f"{path}, line {number}: expected a number, not {word[:40]!r}"
                    ) from None
        raise InputError(f"{path}: expected nothing but numbers") from None
    return column.to_series().drop_nulls().to_numpy()


def number_rows(path: Path, data: bytes, width: int, first_line: int = 1) -> NDArray[np.float64]:
    """(frames, width) from text that holds `width` numbers a frame."""
    values = numbers(path, data, first_line)
    if len(values) % width:
        raise InputError(
            f"{path}: a frame has {width} numbers, but {len(values) % width} are left over after "
            f"{len(values) // width} frames; the file is cut off or has lost a line"
        )
    return values.reshape(-1, width)
