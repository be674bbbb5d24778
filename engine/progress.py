"""Progress and cancellation of a running job."""

import time
from collections.abc import Callable

from engine.errors import Cancelled

REPORT_INTERVAL = 0.05  # seconds; faster reports would flood the GUI thread


class Progress:
    """Handed to every long computation, which calls `check` or `report` in each loop."""

    def __init__(self, listener: Callable[[str, float | None], None] | None = None) -> None:
        self._listener = listener
        self._reported_at = 0.0
        self.cancelled = False

    def cancel(self) -> None:
        self.cancelled = True

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def report(self, text: str, fraction: float | None = None) -> None:
        """Say what is being done and, if known, which fraction of it is finished."""
        self.check()
        now = time.monotonic()
        if self._listener and now - self._reported_at >= REPORT_INTERVAL:
            self._reported_at = now
            self._listener(text, fraction)

    def quiet(self) -> "Progress":
        """For an inner computation: it can be cancelled, but leaves the reporting to its caller."""
        return _Quiet(self)


class _Quiet(Progress):
    def __init__(self, outer: Progress) -> None:
        super().__init__()
        self._outer = outer

    def check(self) -> None:
        self._outer.check()
