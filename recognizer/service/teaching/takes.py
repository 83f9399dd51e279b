"""The takes folder: `.skel` files and a labels file, as `recognizer train` reads them."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from threading import RLock

import numpy as np
from pydantic import BaseModel

from recognizer.service.errors import ConflictError, MissingError
from recognizer.service.state.locks import writing_to
from skeleton_drivers import STANDARD, Example, Frame, InputError, Recording, Span
from skeleton_drivers.examples import BACKGROUND, UNSURE, check_label, spelt_as
from skeleton_drivers.files import NO_HINTS, Hints, read_recording, write_labels
from skeleton_drivers.files.labels import labelled_examples, peopled_recording, tidy
from skeleton_drivers.files.space import to_standard
from skeleton_drivers.files.writing import write_skel
from skeleton_drivers.source import encodable

log = logging.getLogger(__name__)

MAX_TAKES = 500
MAX_TOTAL_SECONDS = 3600
MIN_TRIMMED_SECONDS = 0.3

_DIGITS = 3  # milliseconds and millimetres
_HALF_DIGIT = 10**-_DIGITS / 2
_ENDLESS = np.array([0.0, np.inf])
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
    """For any thread or daemon. The labels file is the only index, and is read again if it changes.

    A file is written before the labels name it and deleted after they stop, so a kill at any
    moment leaves a folder that trains. A take whose file cannot be read is left out, but keeps its
    rows, so that it comes back with its file.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._labels = self.folder / "labels.csv"
        self._lock = RLock()
        self._known: dict[str, Example] = {}
        self._unreadable: dict[Path, str] = {}
        self._version: list[tuple[int, int, int] | None] = []

    def listing(self) -> list[Take]:
        return [_described(name, example) for name, example in self._usable().items()]

    def examples(self) -> list[Example]:
        """Each with its name as its recording's source, which is how warnings refer to it.

        A trimmed take is cut, so that it is learned as any other is.
        """
        return [
            _cut(replace(example, recording=replace(example.recording, source=name)))
            for name, example in self._usable().items()
        ]

    def version(self, name: str) -> object:
        """Differs once another take has got the name of a deleted one."""
        return _version(self.folder / name)

    def problems(self) -> list[str]:
        """Why takes are left out."""
        with self._lock:
            self._all()
            return list(self._unreadable.values())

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

    def spelling(self, label: str, others: Iterable[str], besides: str | None = None) -> str:
        """`label` as a labels file gives it back: like any known one that differs only by case."""
        label = check_label(tidy(label))
        if label == UNSURE:
            raise InputError(f"{UNSURE!r} marks what is trimmed away, and cannot name a gesture")
        known = (
            BACKGROUND,
            *(take.label for take in self.listing() if take.label != besides),
            *others,
        )
        return spelt_as(label, known)

    def check_room(self, count: int, seconds: float) -> None:
        """For `count` more takes, of `seconds` in all."""
        kept = [take.seconds for take in self.listing()]
        if len(kept) + count > MAX_TAKES or sum(kept) + seconds > MAX_TOTAL_SECONDS:
            raise ConflictError(
                f"the folder holds {MAX_TAKES} takes and {MAX_TOTAL_SECONDS} s at most, and has "
                f"{len(kept)} and {sum(kept):.0f} s; delete some first"
            )

    def add(self, label: str, frames: Sequence[Frame]) -> str:
        """Returns the new take's name."""
        with self._changing():
            known = self._all()
            names = [*known, *(path.name for path in self.folder.glob("*"))]
            found = (_NUMBERED.fullmatch(name.lower()) for name in names)
            name = f"take-{max((int(each[1]) for each in found if each), default=0) + 1}.skel"
            write_skel(self.folder / name, frames)
            self._keep(known | {name: Example(read_recording(self.folder / name), label)})
        return name

    def trim(self, name: str, start: float, end: float) -> Take:
        """Only the labels change. What is cut off is neither the gesture nor background."""
        with self._changing():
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
        with self._changing():
            if name not in self._all():
                raise MissingError(f"there is no take {name!r}")
            self._drop(self._all(), [name])

    def rename(self, label: str, new: str) -> None:
        """Gives every take of `label` the label `new`, which may have takes already."""
        with self._changing():
            known = self._all()
            renamed = {name: _relabelled(known[name], label, new) for name in self._showing(label)}
            self._keep(known | renamed)

    def remove(self, label: str) -> None:
        """Deletes every take of `label`. A file that also shows others only loses those spans."""
        with self._changing():
            known = self._all()
            changed = {
                name: _relabelled(known[name], label, UNSURE) for name in self._showing(label)
            }
            emptied = [name for name, each in changed.items() if _labels(each) <= {UNSURE}]
            self._drop(known | changed, emptied)

    def _showing(self, label: str) -> list[str]:
        if names := [name for name, each in self._all().items() if label in _labels(each)]:
            return names
        raise MissingError(f"there is no take of {label!r}")

    def _drop(self, known: dict[str, Example], names: list[str]) -> None:
        self._keep({name: each for name, each in known.items() if name not in names})
        for path in (Path(known[name].recording.source) for name in names):
            if path.parent == self.folder:
                path.unlink(missing_ok=True)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with writing_to(self.folder.parent), self._lock:
            yield

    def _one(self, name: str) -> Example:
        if example := self._usable().get(name):
            return example
        raise MissingError(f"there is no take {name!r}")

    def _usable(self) -> dict[str, Example]:
        return {name: each for name, each in self._all().items() if len(each.recording.ids)}

    def _all(self) -> dict[str, Example]:
        with self._lock:
            if (version := self._on_disk()) != self._version:
                self._unreadable = {}
                listed = version[0] and self._labels.stat().st_size
                examples = labelled_examples(self._labels, NO_HINTS, self._read) if listed else []
                self._known = {self._name(example): example for example in examples}
                self._version = [version[0], *self._on_disk()[1:]]
            return self._known

    def _read(self, path: Path, hints: Hints) -> Recording:
        """For a file that cannot be read, a recording of nobody, within which any span fits."""
        try:
            return peopled_recording(path, hints)
        except (InputError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            self._unreadable[path] = encodable(f"the take {path.name} is left out: {cause}")
            log.warning("Teaching: %s", self._unreadable[path])
            nobody = (
                Frame(time, STANDARD, (), np.empty(0, np.float32), str(path)) for time in (0, 1)
            )
            return replace(Recording.of_frames(nobody), times=_ENDLESS)

    def _keep(self, known: dict[str, Example]) -> None:
        if known:
            write_labels(self._labels, known.values())
        else:
            self._labels.unlink(missing_ok=True)
        listed = {Path(example.recording.source) for example in known.values()}
        self._unreadable = {path: why for path, why in self._unreadable.items() if path in listed}
        self._known, self._version = known, self._on_disk()

    def _on_disk(self) -> list[tuple[int, int, int] | None]:
        """Differs once the labels file, or a take that could not be read, has changed."""
        return [_version(path) for path in (self._labels, *self._unreadable)]

    def _name(self, example: Example) -> str:
        return Path(os.path.relpath(example.recording.source, self.folder)).as_posix()


def between(recording: Recording, start: float, end: float) -> Recording:
    """The frames from `start` to `end` seconds after the first."""
    times = recording.times - recording.times[0]
    first, last = np.searchsorted(times, [start - _HALF_DIGIT, end + _HALF_DIGIT]).tolist()
    return recording.part(first, max(first, last))


def _version(path: Path) -> tuple[int, int, int] | None:
    with suppress(FileNotFoundError, NotADirectoryError):
        stat = path.stat()
        return stat.st_mtime_ns, stat.st_size, stat.st_ino
    return None


def _labels(example: Example) -> set[str]:
    return {span.label for span in _performances(example)}


def _relabelled(example: Example, label: str, new: str) -> Example:
    spans = (replace(span, label=new) if span.label == label else span for span in example.spans)
    return replace(example, label=example.label and new, spans=tuple(spans))


def _cut(example: Example) -> Example:
    """A take that `trim` has left with one span, and nothing but `UNSURE` around it, as a clip."""
    kept, *others = _performances(example)
    covered = sum(span.end - span.start for span in example.spans)
    if others or covered < example.recording.seconds - 4 * _HALF_DIGIT or kept.label == UNSURE:
        return example
    clip = between(example.recording, kept.start, kept.end)
    if not len(clip.ids):
        return example
    clip = replace(clip, times=clip.times - clip.times[0])
    return replace(example, recording=clip, label=kept.label, spans=())


def _performances(example: Example) -> list[Span]:
    whole = Span(example.label or UNSURE, 0.0, example.recording.seconds)
    return [span for span in example.spans if span.label != UNSURE] or [whole]


def _described(name: str, example: Example) -> Take:
    span = _performances(example)[0]
    seconds, end = round(example.recording.seconds, _DIGITS), round(span.end, _DIGITS)
    return Take(name=name, label=span.label, seconds=seconds, start=span.start, end=end)
