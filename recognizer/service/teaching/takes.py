"""The takes folder: `.skel` files and a labels file, as `recognizer train` reads them."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from threading import RLock

import numpy as np
from pydantic import BaseModel

from recognizer.service.errors import ConflictError, MissingError
from skeleton_drivers import Example, Frame, InputError, Span
from skeleton_drivers.examples import BACKGROUND, UNSURE, check_label, spelt_as
from skeleton_drivers.files import read_examples, read_recording, write_labels
from skeleton_drivers.files.labels import tidy
from skeleton_drivers.files.space import to_standard
from skeleton_drivers.files.writing import write_skel

MAX_TAKES = 500
MAX_TOTAL_SECONDS = 3600
MIN_TRIMMED_SECONDS = 0.3

_DIGITS = 3  # milliseconds and millimetres
_MOST_POSES = 600
_NUMBERED = re.compile(r"take-(\d+)\.skel")


class Take(BaseModel):
    """Of a recording of `seconds`, the part from `start` to `end` is learned from."""

    name: str
    label: str
    seconds: float
    start: float
    end: float


class TakeWithPoses(Take):
    """A pose, 15 × (x, y, z) with null for what is missing, at each of up to 600 `times`."""

    times: list[float]
    poses: list[list[list[float | None]]]


class Takes:
    """For any thread. The labels file is the only index, and is read again if somebody edits it.

    A file is written before the labels name it and deleted after they stop, so a kill at any
    moment leaves a folder that trains.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._labels = self.folder / "labels.csv"
        self._lock = RLock()
        self._known: dict[str, Example] = {}
        self._version: tuple[int, int] | None = None

    def listing(self) -> list[Take]:
        return [_described(name, example) for name, example in self._all().items()]

    def examples(self) -> list[Example]:
        """Each with its name as its recording's source, which is how warnings refer to it."""
        return [
            replace(example, recording=replace(example.recording, source=name))
            for name, example in self._all().items()
        ]

    def movement(self, name: str) -> TakeWithPoses:
        example = self._one(name)
        recording = example.recording
        shown = slice(None, None, -(-len(recording.ids) // _MOST_POSES))
        poses = to_standard(recording.layout, recording.joints[shown]).astype(np.float64)
        return TakeWithPoses(
            **_described(name, example).model_dump(),
            times=(recording.row_times[shown] - recording.times[0]).round(_DIGITS).tolist(),
            poses=poses.round(_DIGITS).tolist(),
        )

    def spelling(self, label: str, others: Iterable[str]) -> str:
        """`label` as a labels file gives it back: like any known one that differs only by case."""
        label = check_label(tidy(label))
        if label == UNSURE:
            raise InputError(f"{UNSURE!r} marks what is trimmed away, and cannot name a gesture")
        known = (BACKGROUND, *(take.label for take in self.listing()), *others)
        return spelt_as(label, known)

    def check_room(self, count: int, seconds: float) -> None:
        """For `count` more takes of `seconds` each."""
        kept = [take.seconds for take in self.listing()]
        if len(kept) + count > MAX_TAKES or sum(kept) + count * seconds > MAX_TOTAL_SECONDS:
            raise ConflictError(
                f"the folder holds {MAX_TAKES} takes and {MAX_TOTAL_SECONDS} s at most, and has "
                f"{len(kept)} and {sum(kept):.0f} s; delete some first"
            )

    def add(self, label: str, frames: Sequence[Frame]) -> str:
        """Returns the new take's name."""
        with self._lock:
            known = self._all()
            found = (_NUMBERED.fullmatch(path.name.lower()) for path in self.folder.glob("*"))
            name = f"take-{max((int(each[1]) for each in found if each), default=0) + 1}.skel"
            write_skel(self.folder / name, frames)
            self._keep(known | {name: Example(read_recording(self.folder / name), label)})
        return name

    def trim(self, name: str, start: float, end: float) -> Take:
        """Only the labels change. What is cut off is neither the gesture nor background."""
        with self._lock:
            example = self._one(name)
            take = _described(name, example)
            if len(_performances(example)) > 1:
                raise ConflictError(f"{name} holds several spans; edit them in {self._labels}")
            start, end = round(start, _DIGITS), round(end, _DIGITS)
            if round(end - start, _DIGITS) < MIN_TRIMMED_SECONDS or end > take.seconds:
                raise InputError(
                    f"keep at least {MIN_TRIMMED_SECONDS} s within the {take.seconds} s of {name}, "
                    f"not {start:g} to {end:g}"
                )
            parts = (UNSURE, 0.0, start), (take.label, start, end), (UNSURE, end, take.seconds)
            spans = tuple(Span(*part) for part in parts if part[1] < part[2])
            if len(spans) > 1:
                example = replace(example, label=None, spans=spans)
            else:
                example = replace(example, label=take.label, spans=())
            self._keep(self._all() | {name: example})
        return _described(name, example)

    def delete(self, name: str) -> None:
        """A file that the labels name outside the folder is only taken off the list."""
        with self._lock:
            path = Path(self._one(name).recording.source)
            self._keep({other: each for other, each in self._all().items() if other != name})
            if path.parent == self.folder:
                path.unlink(missing_ok=True)

    def _one(self, name: str) -> Example:
        if example := self._all().get(name):
            return example
        raise MissingError(f"there is no take {name!r}")

    def _all(self) -> dict[str, Example]:
        with self._lock:
            if (version := self._on_disk()) != self._version:
                examples = read_examples(self._labels) if version else []
                self._known = {self._name(example): example for example in examples}
                self._version = version
            return self._known

    def _keep(self, known: dict[str, Example]) -> None:
        if known:
            write_labels(self._labels, known.values())
        else:
            self._labels.unlink(missing_ok=True)
        self._known, self._version = known, self._on_disk()

    def _on_disk(self) -> tuple[int, int] | None:
        if not self._labels.exists():
            return None
        stat = self._labels.stat()
        return stat.st_mtime_ns, stat.st_size

    def _name(self, example: Example) -> str:
        return Path(os.path.relpath(example.recording.source, self.folder)).as_posix()


def _performances(example: Example) -> list[Span]:
    whole = Span(example.label or UNSURE, 0.0, example.recording.seconds)
    return [span for span in example.spans if span.label != UNSURE] or [whole]


def _described(name: str, example: Example) -> Take:
    span = _performances(example)[0]
    seconds, end = round(example.recording.seconds, _DIGITS), round(span.end, _DIGITS)
    return Take(name=name, label=span.label, seconds=seconds, start=span.start, end=end)
