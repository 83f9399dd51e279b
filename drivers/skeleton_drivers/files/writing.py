"""Writes recordings and labels as CSV. A file appears whole or not at all."""

import csv
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from skeleton_drivers.drafts import replacing
from skeleton_drivers.examples import BACKGROUND, Example
from skeleton_drivers.figure import to_standard
from skeleton_drivers.files.names import our_names
from skeleton_drivers.files.spreadsheets import id_cell, text_cell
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


def write_skel(path: Path, frames: Iterable[Frame], started: float | None = None) -> int:
    """Returns how many frames there were. `started` is the Unix time of the first."""
    with replacing(path) as draft, SkelWriter(draft, overwrite=True, started=started) as writer:
        for frame in frames:
            writer.write(frame)
    return writer.frames


def write_labels(path: str | Path, examples: Iterable[Example]) -> None:
    """A labels file for `examples`, whose recordings are the files that their `source` names."""
    path, examples = Path(path), list(examples)
    with_bodies = any(example.body is not None for example in examples)
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["file", "label", "start", "end", "person"] + ["body"] * with_bodies)
        for example in examples:
            name = Path(os.path.relpath(example.recording.source, path.parent)).as_posix()
            spans = [(span.label, str(span.start), str(span.end)) for span in example.spans]
            body = ["" if example.body is None else id_cell(example.body)] * with_bodies
            for span in spans or [(example.label or BACKGROUND, "", "")]:
                writer.writerow(map(text_cell, (name, *span, example.person or "", *body)))
