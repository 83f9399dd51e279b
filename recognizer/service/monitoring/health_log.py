"""Tells the log when something changes for a source."""

import logging

from recognizer.service.monitoring.status import SourceStatus, Status
from skeleton_drivers.source import gist

log = logging.getLogger(__name__)

_REPEAT_SECONDS = 60.0


class HealthLog:
    """Lost frames are told at once, and then once a minute at most."""

    def __init__(self) -> None:
        self._states: dict[str, tuple[str, str]] = {}
        self._losses: dict[str, tuple[int, int, float]] = {}

    def note(self, status: Status) -> None:
        for source in status.sources:
            self._note_state(source)
            dropped, bad, when = self._losses.get(source.source, (0, 0, -_REPEAT_SECONDS))
            changed = (dropped, bad) != (source.dropped, source.bad_frames)
            if changed and status.uptime - when >= _REPEAT_SECONDS:
                self._losses[source.source] = source.dropped, source.bad_frames, status.uptime
                log.warning(
                    "%s: so far %d frames were dropped to stay current, and %d refused. %s",
                    *(source.source, source.dropped, source.bad_frames, source.detail),
                )

    def _note_state(self, source: SourceStatus) -> None:
        detail = "" if source.state == "running" else source.detail
        if self._states.get(source.source) != (source.state, gist(detail)):
            self._states[source.source] = source.state, gist(detail)
            level = logging.WARNING if source.state == "lost" else logging.INFO
            log.log(level, "%s: %s%s", source.source, source.state, detail and f"; {detail}")
