"""Recognises what each person in front of a skeleton sensor is doing, as it happens."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from recognizer.core.following import Following, Zone
    from recognizer.core.model import Model
    from recognizer.core.recognizer import Recognizer
    from recognizer.service.subscriber import subscribe
    from recognizer.storage import load_model, save_model

# Imported on first use, so that a subscriber or `--help` does not wait for Numba.
_HOMES = {
    "Following": "core.following",
    "Model": "core.model",
    "Recognizer": "core.recognizer",
    "Zone": "core.following",
    "load_model": "storage",
    "save_model": "storage",
    "subscribe": "service.subscriber",
}
__all__ = ["Following", "Model", "Recognizer", "Zone", "load_model", "save_model", "subscribe"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
