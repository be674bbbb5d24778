"""A background thread that serves a queue of jobs."""

import queue
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QThread, QTimer, Signal, Slot
from shiboken6 import isValid

from engine.errors import Cancelled, InputError
from engine.progress import Progress

STACK_BYTES = 16 * 2**20  # OpenBLAS overflows the 512 KB that macOS gives a thread

T = TypeVar("T")


@dataclass(eq=False)
class Job:
    label: str
    work: Callable[[Progress], Any]
    done: Callable[[Any], object]
    refused: Callable[[InputError], object]
    progress: Progress


class Worker(QThread):
    """`work` runs on this thread and must touch no widget. Everything else happens on the GUI thread."""

    changed = Signal()  # a job was added, has ended or has reported progress
    _reported = Signal(object, str, object)
    _ended = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._queue: queue.SimpleQueue[tuple[object, Job] | None] = queue.SimpleQueue()
        self._jobs: dict[object, Job] = {}
        self.status: tuple[str, float | None] = ("", None)
        self._reported.connect(self._on_report)
        self._ended.connect(self._on_end)
        self.setStackSize(STACK_BYTES)
        self.start()

    def submit(
        self,
        label: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        refused: Callable[[InputError], object],
        key: object = None,
    ) -> None:
        """A job replaces an earlier one with the same key. A cancelled job calls neither `done` nor `refused`."""
        key = object() if key is None else key
        if older := self._jobs.pop(key, None):
            older.progress.cancel()
        self._jobs[key] = job = Job(label, work, done, refused, Progress(partial(self._reported.emit, key)))
        # Views that are still being redrawn for this change would have to share the interpreter with the job.
        QTimer.singleShot(0, self, partial(self._queue.put, (key, job)))
        if len(self._jobs) == 1:
            self.status = (label, None)
        self.changed.emit()

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def has(self, key: object) -> bool:
        return key in self._jobs

    def cancel(self, key: object) -> None:
        if job := self._jobs.pop(key, None):
            job.progress.cancel()
            self._show_next()

    def cancel_all(self) -> None:
        for key in list(self._jobs):
            self.cancel(key)

    def stop(self) -> None:
        self.cancel_all()
        self._queue.put(None)
        self.wait()

    def run(self) -> None:
        while item := self._queue.get():
            self._serve(*item)
            del item  # or the last job's data would stay alive until the next

    def _serve(self, key: object, job: Job) -> None:
        try:
            job.progress.check()
            self._ended.emit((key, job, job.work(job.progress), None))
        except Cancelled:
            pass
        except Exception as error:
            self._ended.emit((key, job, None, error))

    def _show_next(self) -> None:
        self.status = (next((job.label for job in self._jobs.values()), ""), None)
        self.changed.emit()

    @Slot(object, str, object)
    def _on_report(self, key: object, text: str, fraction: float | None) -> None:
        if key in self._jobs:
            self.status = (text, fraction)
            self.changed.emit()

    @Slot(object)
    def _on_end(self, outcome: tuple[object, Job, Any, Exception | None]) -> None:
        key, job, value, error = outcome
        if self._jobs.get(key) is not job:
            return
        del self._jobs[key]
        try:
            if _is_orphaned(job.done):
                return
            if error is None:
                job.done(value)
            elif isinstance(error, InputError):
                job.refused(error)
            elif isinstance(error, MemoryError):
                job.refused(InputError("The computer ran out of memory. Close other programs, or use fewer rows."))
            else:
                raise error  # to the application's handler
        finally:
            self._show_next()


def _is_orphaned(callback: object) -> bool:
    """Whether it is a method of a dialog that was closed while its job ran."""
    owner = getattr(callback.func if isinstance(callback, partial) else callback, "__self__", None)
    return isinstance(owner, QObject) and not isValid(owner)
