"""What was chosen over REST, kept for each daemon's next start."""

import logging
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Annotated, TypeVar

from filelock import BaseFileLock
from pydantic import BaseModel, Field, TypeAdapter

from recognizer.core.model import Model
from recognizer.service.state.locks import try_lock, writing_to
from recognizer.service.state.model_store import ModelFile
from recognizer.storage import model_from_bytes, write_whole
from skeleton_drivers import InputError

log = logging.getLogger(__name__)

_MODEL, _SENSITIVITY, _OWNER = "model", "sensitivity", "daemon"
_SLOT_FILE = re.compile(rf"(active(?:-\d+)?)-(?:{_MODEL}|{_SENSITIVITY}|{_OWNER})")
_FRACTION = TypeAdapter[float](Annotated[float, Field(ge=0, le=1)])
_Value = TypeVar("_Value")


class Owner(BaseModel):
    """What tells one daemon from another across restarts: its options as they were given."""

    http: str
    publish: str
    sources: list[str]

    def likeness(self, other: "Owner") -> int:
        """0 if they have nothing in common. An address counts for more than the sources."""
        addresses = (self.http == other.http) + (self.publish == other.publish)
        return 2 * addresses + (sorted(self.sources) == sorted(other.sources))


class SavedState:
    """One daemon's slot in `folder`: the files `active-*`, or `active-2-*` and so on.

    A daemon takes the free slot whose last owner was most like it, or else a new one, and holds
    it until `close`. With no folder, nothing is remembered. The model is kept whole, after its
    name and a zero byte, so that it comes back even if its own file has been replaced or moved.
    """

    def __init__(self, folder: Path | None, owner: Owner) -> None:
        self._folder, self._owner = folder, owner
        self._slot: str | None = None
        self._lock: BaseFileLock | None = None
        if folder:
            try:
                with writing_to(folder):
                    self._claim(folder)
            except OSError:  # a full or read-only disk must not keep the daemon from starting
                self._slot = self._slot or next(iter(self._own_slots(folder)), None)

    def model(self) -> Model | None:
        return self._recall(_MODEL, _named_model)

    def sensitivity(self) -> float | None:
        return self._recall(_SENSITIVITY, _FRACTION.validate_json)

    def keep_model(self, file: ModelFile) -> None:
        # `join` copies without the GIL, unlike `+`
        self._keep(_MODEL, b"\0".join([file.model.name.encode(), file.data]))

    def keep_sensitivity(self, sensitivity: float) -> None:
        self._keep(_SENSITIVITY, _FRACTION.dump_json(sensitivity))

    def close(self) -> None:
        if self._lock:
            self._lock.release()

    def _own_slots(self, folder: Path) -> list[str]:
        """Those that may be this daemon's, the likeliest first. One with no owner is anybody's."""
        likeness = {}
        for slot in _slots(folder):
            last = _last_owner(folder, slot)
            likeness[slot] = self._owner.likeness(last) if last else 0.5
        return sorted(filter(likeness.get, likeness), key=lambda slot: -likeness[slot])

    def _claim(self, folder: Path) -> None:
        own, used = self._own_slots(folder), _slots(folder)
        names = ("active" if number == 1 else f"active-{number}" for number in count(1))
        unused = (name for name in names if name not in used)
        while not self._lock:
            slot = own.pop(0) if own else next(unused)
            self._lock = try_lock(folder, slot)
        self._slot = slot
        if (last := _last_owner(folder, slot)) != self._owner:
            if last:
                log.info("Going on with the model and sensitivity of the daemon with %s", last)
            write_whole(folder / f"{slot}-{_OWNER}", self._owner.model_dump_json().encode())

    def _keep(self, part: str, data: bytes) -> None:
        if self._folder:
            with writing_to(self._folder):
                if not self._lock:
                    self._claim(self._folder)
                write_whole(self._folder / f"{self._slot}-{part}", data)

    def _recall(self, part: str, decode: Callable[[bytes], _Value]) -> _Value | None:
        if not self._folder or not (path := self._folder / f"{self._slot}-{part}").exists():
            return None
        try:
            return decode(path.read_bytes())
        except ValueError as error:  # the default would be a silent change of what is published
            raise InputError(f"{path} is damaged; delete it to use the default. {error}") from None


def _slots(folder: Path) -> list[str]:
    found = (_SLOT_FILE.fullmatch(path.name) for path in folder.glob("active-*"))
    return sorted({match[1] for match in found if match})


def _last_owner(folder: Path, slot: str) -> Owner | None:
    with suppress(OSError, ValueError):
        return Owner.model_validate_json((folder / f"{slot}-{_OWNER}").read_bytes())
    return None


def _named_model(data: bytes) -> Model:
    name, _, content = data.partition(b"\0")
    return model_from_bytes(content, name.decode())
