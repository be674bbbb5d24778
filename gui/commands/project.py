"""New, saved, recent and recovered projects, and the guard on unsaved work."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer

from engine.errors import InputError
from engine.project.archive import SUFFIX, load_project, save_project
from engine.project.snapshot import KeyedResult, Project
from gui.commands import Commands
from gui.commands.files import FileCommands
from gui.errors import Answers, Role, ask, show_error
from gui.focus import finish_typing
from gui.output.saving import ask_for_path
from gui.recent import RecentMenu
from gui.recovery import Autosaver, Copy, abandoned_copy

if TYPE_CHECKING:
    from gui.window import MainWindow

AUTOSAVE_MS = 10_000  # leaves 20 of the promised 30 seconds for writing
_SAVE, _OPEN = "save the project", "open a project"  # keys of jobs

Loaded = tuple[Project, dict[str, KeyedResult]]
Then = Callable[[], object]


class ProjectCommands(Commands):
    order = 15

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.path: Path | None = None
        self.autosaver = Autosaver()
        self._copied: object = None  # the state that the recovery copy holds
        self._seen_results: set[tuple[str, str]] = set()
        self._after_save: Then | None = None
        self._may_discard = False
        self._edits = window.data_page.grid.queue

        files, menu = window.findChild(FileCommands), window.menus["File"]
        assert files is not None
        new = window.add_action("File", "New &project", self.new, icon="mdi6.file-outline", keys="Ctrl+N")
        self.saver = window.add_action("File", "&Save", self.save, icon="mdi6.content-save-outline", keys="Ctrl+S")
        self.saver_as = window.add_action("File", "Save &as…", self.save_as, keys="Ctrl+Shift+S")
        self.recent = RecentMenu(menu, window.start_page)
        self.recent.chosen.connect(self.open)
        menu.insertAction(files.opener, new)
        menu.insertMenu(files.example_menu.menuAction(), self.recent)
        menu.insertSeparator(files.data_section)
        menu.insertActions(files.data_section, [self.saver, self.saver_as])
        window.toolbar.addAction(self.saver)
        files.project_chosen.connect(self.open)
        # Queued, because the history also signals as it is destroyed, when the window is gone.
        self.session.history.cleanChanged.connect(self._show_title, Qt.ConnectionType.QueuedConnection)

        self.timer = QTimer(self, interval=AUTOSAVE_MS)
        self.timer.timeout.connect(self.autosave)
        self.timer.start()
        QTimer.singleShot(0, self, self.offer_recovery)

    @property
    def name(self) -> str:
        return self.path.stem if self.path else next((one.name for one in self.session.project.datasets.values()), "")

    @property
    def modified(self) -> bool:
        return not self.session.history.isClean() and bool(self.session.project.datasets or self.path)

    def _results(self) -> dict[str, KeyedResult]:
        found = {key: self.session.result(entry) for key, entry in self.session.project.entries.items()}
        return {key: keyed for key, keyed in found.items() if keyed}

    def _state(self) -> tuple[Project, set[tuple[str, str]]]:
        return self.session.project, {(key, keyed.key) for key, keyed in self._results().items()}

    def refresh(self) -> None:
        for action in (self.saver, self.saver_as):
            action.setEnabled(bool(self.session.project.datasets or self.path))
        if arrived := self._state()[1] - self._seen_results:  # a fit that ends after a save is unsaved work too
            self._seen_results |= arrived
            if self.session.history.isClean():
                self.session.history.resetClean()
        self._show_title()

    def _show_title(self) -> None:
        name = self.name.replace("[*]", "[*][*]")  # Qt's place for the mark
        self.window.setWindowTitle(f"{name}[*] – LogitLab" if name else "LogitLab")
        self.window.setWindowModified(self.modified and bool(name))

    # Opening

    def new(self) -> None:
        self._guard(partial(self._take, None, (Project(), {})))

    def open(self, path: Path) -> None:
        self._guard(partial(self._load, path, partial(self._take, path.absolute())))

    def _load(self, path: Path, use: Callable[[Loaded], object]) -> None:
        before = self.session.project

        def done(loaded: Loaded) -> None:
            if self.session.project is before:
                use(loaded)
            else:  # edited while the file was being read
                self._guard(partial(self._load, path, use))

        def refused(error: InputError) -> None:
            if not path.exists():
                self.recent.forget(path)
            show_error(self.window, error)

        self.session.data_worker.submit(f"Opening {path.name}", partial(load_project, path), done, refused, _OPEN)

    def _take(self, path: Path | None, loaded: Loaded) -> None:
        self._drop_copy()
        self.path = path
        self._seen_results = {(key, keyed.key) for key, keyed in loaded[1].items()}
        self.session.load(*loaded)
        if path:
            self.recent.remember(path)

    # Saving

    def save(self, then: Then | None = None) -> None:
        if self.path:
            self._save(self.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Then | None = None) -> None:
        if path := ask_for_path(self.window, "Save the project", self.name, {SUFFIX: "LogitLab project"}):
            self._save(path.absolute(), then)

    def _save(self, path: Path, then: Then | None) -> None:
        finish_typing()
        self._edits.when_idle(partial(self._write, path, then))

    def _write(self, path: Path, then: Then | None) -> None:
        state, history = self._state(), self.session.history
        self._after_save = then

        def done(_: None) -> None:
            self.path = path
            if self._state() == state:
                history.setClean()
                self._drop_copy()
            else:
                history.resetClean()
            self._show_title()
            self.recent.remember(path)
            self.window.status.say(f"Saved {path.name}")
            if waiting := self._after_save:
                self._after_save = None
                self._guard(waiting)

        work = partial(save_project, self.session.project, self._results(), path)
        self.session.data_worker.submit(f"Saving {path.name}", work, done, partial(show_error, self.window), _SAVE)

    def _guard(self, then: Then) -> None:
        """Go on only when the work is saved, or the user has given it up."""
        finish_typing()
        if self._edits.busy:
            self._edits.when_idle(partial(self._guard, then))
        elif self.session.data_worker.has(_SAVE):
            self._after_save = then
        elif self.modified:
            answers: Answers = {
                "Save": (Role.AcceptRole, partial(self.save, then)),
                "Don't save": (Role.DestructiveRole, then),
                "Cancel": (Role.RejectRole, lambda: None),
            }
            ask(self.window, f'Save the changes to "{self.name}"?\n\nThey will be lost if you do not.', answers)
        else:
            then()

    def may_close(self) -> bool:
        finish_typing()
        if not self._may_discard and (self.modified or self._edits.busy or self.session.data_worker.has(_SAVE)):
            self._guard(lambda: QTimer.singleShot(0, self, self._close))
            return False
        self._drop_copy()
        return True

    def _close(self) -> None:
        self._may_discard = True
        self._may_discard = self.window.close()

    # Recovery

    def autosave(self) -> None:
        if error := self.autosaver.failure():
            self._copied = None
            self.window.status.say(f"No recovery copy could be kept. Save your work. {error}")
        if not self.modified:
            self._drop_copy()
        elif self.window.isVisible() and not self.autosaver.busy and (state := self._state()) != self._copied:
            self.autosaver.write(self.session.project, self._results(), self.path)
            self._copied = state

    def _drop_copy(self) -> None:
        self.autosaver.discard()
        self._copied = None

    def offer_recovery(self) -> None:
        copy = abandoned_copy()
        if copy is None:
            return
        origin, time = copy.origin(), datetime.fromtimestamp(copy.file.stat().st_mtime)

        def discard() -> None:
            copy.delete()
            self.offer_recovery()

        recover = partial(self._guard, partial(self._load, copy.file, partial(self._recover, copy)))
        ask(
            self.window,
            "LogitLab ended before some work was saved. Recover it?\n\n"
            f"{origin.name if origin else 'A new project'}, as it was on {time.day} {time:%B at %H:%M}.",
            {
                "Recover": (Role.AcceptRole, recover),
                "Discard": (Role.DestructiveRole, discard),
                "Not now": (Role.RejectRole, copy.release),
            },
        )

    def _recover(self, copy: Copy, loaded: Loaded) -> None:
        self._take(copy.origin(), loaded)
        self.session.history.resetClean()
        self.autosaver.adopt(copy)
        self._copied = self._state()
