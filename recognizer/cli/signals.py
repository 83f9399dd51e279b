"""The ways in which a user, a closing terminal or a supervisor asks a command to stop."""

import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

_NAMES = "SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"


@contextmanager
def on_stop(handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    """Meanwhile each of those signals calls `handler`. Under `nohup`, SIGHUP stays ignored."""
    with ExitStack() as restore:
        for name in _NAMES:
            number = getattr(signal, name, None)
            if number and not (name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN):
                restore.callback(signal.signal, number, signal.signal(number, handler))
        yield
