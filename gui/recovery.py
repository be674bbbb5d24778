"""Copies of unsaved work, for recovery after a crash."""

import shutil
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile

from engine.errors import Cancelled
from engine.progress import Progress
from engine.project.archive import SUFFIX, Results, save_project
from engine.project.snapshot import Project, new_id
from gui.errors import data_folder


class Copy:
    """A folder with one window's unsaved work. It is locked while that window's process lives, and no longer."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.file = folder, folder / f"unsaved{SUFFIX}"
        self._origin = folder / "origin.txt"
        self._lock = QLockFile(f"{folder}.lock")
        self._lock.setStaleLockTime(0)  # age alone never frees it

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def origin(self) -> Path | None:
        """The project file that the work belongs to, if it had one."""
        with suppress(OSError, ValueError):
            return Path(text) if (text := self._origin.read_text("utf-8")) else None
        return None

    def write(self, project: Project, results: Results, origin: Path | None, progress: Progress) -> None:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self._origin.unlink(missing_ok=True)  # so that no crash pairs one project's work with another's file
        save_project(project, results, self.file, progress, compress=False)
        self._origin.write_text(str(origin or ""), "utf-8", "replace")

    def delete(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.release()


def _root() -> Path:
    root = data_folder() / "recovery"
    root.mkdir(mode=0o700, exist_ok=True)
    return root


def abandoned_copy() -> Copy | None:
    """The latest copy whose window is gone, claimed so that no other window offers it too."""
    with suppress(OSError):
        folders = [path for path in _root().iterdir() if path.is_dir()]
        for copy in map(Copy, sorted(folders, key=lambda path: -path.stat().st_mtime)):
            if copy.claim():
                if copy.file.exists():
                    return copy
                copy.delete()
    return None


class Autosaver:
    """It has its own thread, so that edits never wait for it and Cancel never stops it."""

    def __init__(self) -> None:
        self._copy: Copy | None = None
        self._thread = ThreadPoolExecutor(1, "autosave")
        self._writing: Future[None] | None = None
        self._progress = Progress()

    @property
    def busy(self) -> bool:
        return self._writing is not None and not self._writing.done()

    def failure(self) -> BaseException | None:
        """Why the last copy was not written. It is told once."""
        if self._writing is None or self.busy:
            return None
        error, self._writing = self._writing.exception(), None
        return None if isinstance(error, Cancelled) else error

    def write(self, project: Project, results: Results, origin: Path | None) -> None:
        self._copy = self._copy or Copy(_root() / new_id())
        self._copy.claim()
        self._progress = Progress()
        self._writing = self._thread.submit(self._copy.write, project, results, origin, self._progress)

    def adopt(self, copy: Copy) -> None:
        """Recovered work stays safe in the copy that it came from."""
        self.discard()
        self._copy = copy

    def discard(self) -> None:
        self._progress.cancel()
        if self._writing:
            wait([self._writing])
        if self._copy:
            self._copy.delete()
        self._copy = self._writing = None
