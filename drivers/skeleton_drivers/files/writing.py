"""Writes recordings and labels as CSV. A file appears whole or not at all."""

import csv
import os
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from skeleton_drivers.drafts import replacing
from skeleton_drivers.examples import BACKGROUND, Example
from skeleton_drivers.figure import to_standard
from skeleton_drivers.files.labels import FORMULA_START
from skeleton_drivers.files.names import our_names
from skeleton_drivers.frame import Frame
from skeleton_drivers.layouts import STANDARD
from skeleton_drivers.recording import Recording
from skeleton_drivers.skel import SkelWriter


def write_csv(path: str | Path, recording: Recording) -> None:
    """`time`, `body`, the 15 standard joints, then any others. An empty room is a time alone."""
    import polars as pl

    names = recording.layout.joints
    others = [at for at, name in enumerate(names) if name not in STANDARD.joints]
    safe = our_names([*STANDARD.joints, *(names[at] for at in others)])  # they may be users' own
    joints = np.concatenate(
        [to_standard(recording.layout, recording.joints), recording.joints[:, others]], axis=1
    )
    headings = [f"{name}_{axis}" for name in safe for axis in "xyz"]
    bodies = pl.DataFrame({"time": recording.row_times, "body": recording.ids}).hstack(
        pl.from_numpy(joints.reshape(-1, len(headings)), headings, orient="row").fill_nan(None)
    )
    empty = pl.DataFrame({"time": recording.times[np.diff(recording.offsets) == 0]})
    table = pl.concat([bodies, empty], how="diagonal").sort("time", maintain_order=True)
    with replacing(Path(path)) as draft, draft.open("wb") as file:
        table.write_csv(file)


def write_skel(path: Path, frames: Iterable[Frame]) -> int:
    """Returns how many frames there were."""
    with replacing(path) as draft, SkelWriter(draft, overwrite=True) as writer:
        for frame in frames:
            writer.write(frame)
    return writer.frames


def write_labels(path: str | Path, examples: Iterable[Example]) -> None:
    """A labels file for `examples`, whose recordings are the files that their `source` names."""
    path = Path(path)
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["file", "label", "start", "end", "person"])
        for example in examples:
            name = Path(os.path.relpath(example.recording.source, path.parent)).as_posix()
            spans = [(span.label, str(span.start), str(span.end)) for span in example.spans]
            for span in spans or [(example.label or BACKGROUND, "", "")]:
                cells = name, *span, example.person or ""
                writer.writerow(re.sub(f"^{FORMULA_START}", "'", cell) for cell in cells)
