"""Linear interpolation along time."""

import numpy as np

from recognizer.core.compiled import Doubles, Floats


def sampled(values: Floats, places: Doubles) -> Floats:
    """`values` at fractional `places` along their first axis. Beyond either end they stay."""
    places = places.clip(0, len(values) - 1)
    before = places.astype(np.intp)
    share = (places - before).astype(np.float32).reshape(-1, *[1] * (values.ndim - 1))
    start: Floats = values[before]
    return start + share * (values[np.minimum(before + 1, len(values) - 1)] - start)


def stretched(series: Floats, length: int) -> Floats:
    """`series` at `length` evenly spaced times, from its first row to its last."""
    return sampled(series, np.linspace(0, len(series) - 1, length))
