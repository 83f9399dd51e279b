"""How long to wait before trying again something that keeps failing."""

_DELAYS = (0.5, 1.0, 2.0, 4.0, 8.0)  # seconds; the last one repeats


class Backoff:
    """`failures` counts those since the last success."""

    def __init__(self) -> None:
        self.failures = 0

    def fail(self) -> float:
        """Counts a failure, and returns the seconds to wait before the next attempt."""
        self.failures += 1
        return _DELAYS[min(self.failures, len(_DELAYS)) - 1]

    def reset(self) -> None:
        self.failures = 0
