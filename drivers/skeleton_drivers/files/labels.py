"""Labelled examples."""

from pathlib import Path

from skeleton_drivers.examples import Example
from skeleton_drivers.files.datasets import read_dataset
from skeleton_drivers.files.hints import NO_HINTS, Hints


def read_examples(path: str | Path, hints: Hints = NO_HINTS) -> list[Example]:
    """The examples of a public data set's folder."""
    return read_dataset(Path(path), hints)
