"""Recognition on stored recordings, in this process, in several, or on a cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypeVar

from recognizer.core.detector import DEFAULT_SENSITIVITY
from recognizer.core.events import ActionEnd, ActionStart, Event
from recognizer.core.following import EVERYBODY, Following
from recognizer.core.model import Model
from recognizer.core.recognizer import Recognizer
from skeleton_drivers import Frame, InputError
from skeleton_drivers.files import NO_HINTS, Hints, read_recording
from skeleton_drivers.files.formats import open_frames

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_CONNECT_SECONDS = 10
_READ_AHEAD = 256  # frames, since reading and recognising push each other out of the caches


def _attempt(work: Callable[[_Item], _Result], item: _Item) -> _Result | InputError | OSError:
    """A mistake waits for its turn: joblib would raise it at once, and lose earlier results."""
    try:
        return work(item)
    except (InputError, OSError) as error:
        return error


@dataclass(frozen=True, slots=True)
class Workers:
    """Where work runs: in `jobs` processes, or on the Dask scheduler at `cluster`."""

    jobs: int = 1
    cluster: str | None = None

    def map(self, work: Callable[[_Item], _Result], items: Sequence[_Item]) -> Iterator[_Result]:
        """The results in the order of `items`, each as soon as it is ready."""
        if self.cluster is None and min(self.jobs, len(items)) <= 1:
            yield from map(work, items)
            return
        import joblib

        with ExitStack() as stack:
            if self.cluster is None:
                # Arrays that joblib maps are read-only, and each kernel would compile again.
                stack.enter_context(joblib.parallel_config(n_jobs=self.jobs, max_nbytes=None))
            else:
                self._connect(stack)
                stack.enter_context(
                    joblib.parallel_config("dask", scatter=[work])
                )  # it holds a model
            attempts = (joblib.delayed(_attempt)(work, item) for item in items)
            results = joblib.Parallel(return_as="generator")(attempts)
            for result in results:
                if isinstance(result, InputError | OSError):
                    results.throw(result)  # which cancels the rest
                yield result

    def _connect(self, stack: ExitStack) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("--cluster needs Dask: install the extra named 'cluster'") from None
        try:
            stack.enter_context(Client(self.cluster, timeout=_CONNECT_SECONDS))  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {self.cluster}: {error}") from None


ALONE = Workers()


def events_in(
    frames: Iterable[Frame],
    model: Model,
    sensitivity: float = DEFAULT_SENSITIVITY,
    following: Following = EVERYBODY,
) -> list[Event]:
    """All that a fresh recognizer tells of one recording, up to its people leaving at the end."""
    recognizer = Recognizer(model, sensitivity=sensitivity, following=following)
    return [event for frame in frames for event in recognizer.push(frame)] + recognizer.stop()


@dataclass(frozen=True, slots=True)
class Labelled:
    """What happens in one recording.

    Attributes:
        ids: From each body's number in the events to its id in the recording.
        started: The Unix time of the first frame, if the recording knows it.
    """

    events: list[Event]
    ids: dict[int, int]
    started: float | None


def _label_file(
    model: Model, sensitivity: float, following: Following, hints: Hints, path: Path
) -> Labelled:
    recognizer = Recognizer(model, sensitivity=sensitivity, following=following)
    frames, started = open_frames(path, hints)
    events: list[Event] = []
    ids: dict[int, int] = {}
    while run := list(islice(frames, _READ_AHEAD)):
        for frame in run:
            if new := recognizer.push(frame):
                events += new
                ids |= recognizer.body_ids(frame.source)
    events += recognizer.stop()
    return Labelled(events, ids, started)


def label_files(
    files: Sequence[str],
    model: Model,
    *,
    sensitivity: float = DEFAULT_SENSITIVITY,
    following: Following = EVERYBODY,
    hints: Hints = NO_HINTS,
    workers: Workers = ALONE,
) -> Iterator[Labelled]:
    """Each file's events. Bodies and actions are numbered through all files, as in a replay."""
    hints = hints.for_files(several=len(files) > 1)
    work = partial(_label_file, model, sensitivity, following, hints)
    bodies = actions = 0
    for file, found in zip(files, workers.map(work, _paths(files, workers)), strict=True):
        events = [
            replace(event, source=file, body=bodies + event.body, action=actions + event.action)
            if isinstance(event, ActionStart | ActionEnd)
            else replace(event, source=file, body=bodies + event.body)
            for event in found.events
        ]
        yield Labelled(events, {bodies + n: own for n, own in found.ids.items()}, found.started)
        bodies += len(found.ids)
        actions += sum(isinstance(event, ActionStart) for event in events)


def _file_class(model: Model, hints: Hints, path: Path) -> tuple[str, float]:
    return model.classify(read_recording(path, hints))


def classify_files(
    files: Sequence[str], model: Model, *, hints: Hints = NO_HINTS, workers: Workers = ALONE
) -> Iterator[tuple[str, float]]:
    """The label of each whole clip, and the confidence in it."""
    hints = hints.for_files(several=len(files) > 1)
    return workers.map(partial(_file_class, model, hints), _paths(files, workers))


def _paths(files: Sequence[str], workers: Workers) -> list[Path]:
    """A cluster's workers have working directories of their own."""
    return [Path(file).absolute() if workers.cluster else Path(file) for file in files]
