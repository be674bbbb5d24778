"""Drives the window with seeded random actions, and checks that what it shows is true."""

import random
import time

from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QHeaderView,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QTabBar,
    QWidget,
)

from engine.analyses import registry
from engine.data.simulated import simulated_trials
from engine.errors import InputError
from engine.progress import Progress
from engine.results.plain import as_text
from gui.commands.project import ProjectCommands
from tests.driving import menu_action, settle

TEXTS = ["", "0", "1", "17", "-3", "2,5", "1e400", "yes", "<b>x</b>", "=1+1", "a`b", "age > 55", "correct ~ age"]
KEYS = [Qt.Key.Key_Delete, Qt.Key.Key_Return, Qt.Key.Key_Space, Qt.Key.Key_Down, Qt.Key.Key_F2, Qt.Key.Key_Escape]
CONTROLS = (QAbstractButton, QComboBox, QAbstractSpinBox, QLineEdit, QPlainTextEdit, QAbstractItemView, QTabBar)
MOST_DATASETS, MOST_ANALYSES = 4, 8


class Monkey:
    def __init__(self, window, folder, seed, patch):
        """`patch(object, name, value)` replaces the system's file dialogs with random choices inside `folder`."""
        self.window, self.session, self.folder, self.random = window, window.session, folder, random.Random(seed)
        self.log = []
        simulated_trials(8, 8).to_csv(folder / "trials.csv", index=False)
        patch(QFileDialog, "getOpenFileName", lambda *_, **__: (self.existing(), ""))
        patch(QFileDialog, "getOpenFileNames", lambda *_, **__: ([self.existing()], ""))
        patch(QFileDialog, "getExistingDirectory", lambda *_, **__: str(folder))
        patch(QFileDialog, "getSaveFileName", self.new_file)

    def existing(self):
        return str(self.random.choice(sorted(path for path in self.folder.glob("[!.]*") if path.is_file())))

    def new_file(self, parent=None, caption="", directory="", filters="", *_, **__):
        chosen = self.random.choice(filters.split(";;"))
        return str(
            self.folder / f"out{self.random.randrange(2)}{chosen.partition('*')[2].split(' ')[0].strip(')')}"
        ), chosen

    def run(self, actions):
        weights = {self.control: 55, self.menu: 16, self.undo: 8, self.redo: 4, self.wait: 10, self.fresh_start: 2}
        weights |= {self.session.run_current: 3, self.session.cancel: 1, self.verify: 3, self.close_dialogs: 3}
        weights |= {self.delete_a_used_variable: 1, self.change_options_during_a_fit: 2, self.save_and_reopen: 0.5}
        for _ in range(actions):
            (action,) = self.random.choices(list(weights), list(weights.values()))
            self.log.append(action.__name__)
            modal = QApplication.activeModalWidget()
            (self.control if modal and action not in (self.close_dialogs, self.wait) else action)()
            for popup in QApplication.topLevelWidgets():
                if isinstance(popup, QMenu):
                    popup.close()
            QCoreApplication.processEvents()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        self.close_dialogs()
        self.verify()

    def undo(self):
        self.session.history.undo()

    def redo(self):
        self.session.history.redo()

    def fresh_start(self):
        project = self.session.project
        if len(project.datasets) > MOST_DATASETS or len(project.entries) > MOST_ANALYSES:
            self.session.commit("delete", project.without_dataset(next(iter(project.datasets))))
        else:
            table, analysis = self.random.choice(list(registry().values())).demonstration()
            self.session.add_dataset("demonstration", table, [analysis])

    def delete_a_used_variable(self):
        entry, data = self.session.entry, self.session.prepared()
        used = [name for name in entry.analysis.columns() if name in data.table] if entry and data else []
        if used:
            self.window.show_tab("Data")
            self.window.data_page.grid.selectColumn(data.table.columns.get_loc(self.random.choice(used)))
            menu_action(self.window, "Edit", "Delete columns").trigger()

    def start_a_fit(self):
        self.session.run_current()
        QTest.qWait(2)

    def change_options_during_a_fit(self):
        for _ in range(2):
            self.control(self.window.options)
            self.start_a_fit()

    def save_and_reopen(self):
        """What comes back is what was saved."""
        commands = self.window.commands(ProjectCommands)
        self.close_dialogs()
        self.finish_data_jobs()
        if not self.session.project.datasets or QApplication.activeModalWidget():
            return
        commands.path = self.folder / "kept.logitlab"
        self.window.results.notes.flush()  # as reaching for Save does
        commands.save()
        self.finish_data_jobs()
        saved = self.session.project
        self.session.history.setClean()  # a fit may have ended since
        commands.open(commands.path)
        self.finish_data_jobs()
        opened = self.session.project
        assert opened is not saved, QApplication.activeModalWidget().text()
        assert opened.entries == saved.entries
        for old, new in zip(saved.datasets.values(), opened.datasets.values(), strict=True):
            assert (old.name, old.recipe) == (new.name, new.recipe) and old.raw.equals(new.raw)

    def finish_data_jobs(self):
        QTest.qWait(1)
        while self.session.data_worker.busy:
            QTest.qWait(3)

    def wait(self):
        deadline = time.monotonic() + 0.1
        while self.session.busy and time.monotonic() < deadline:
            QTest.qWait(3)

    def close_dialogs(self):
        for dialog in QApplication.topLevelWidgets():
            if isinstance(dialog, QDialog) and dialog.isVisible():
                dialog.close()

    def menu(self):
        actions = self.random.choice(list(self.window.menus.values())).actions()
        while actions := [a for a in actions if a.isEnabled() and not a.isSeparator() and a.text() != "&Quit"]:
            action = self.random.choice(actions)
            if action.menu():
                actions = action.menu().actions()
            elif action.text() not in ("&Light", "&Dark", "Follow the &system theme") or self.random.random() < 0.1:
                self.log[-1] = f"menu {action.text()}"
                return action.trigger()
        return None

    def control(self, area=None):
        window = self.window
        dialogs = [top for top in QApplication.topLevelWidgets() if top.isVisible() and top is not window]
        areas = [window.options, window.options, window.tabs, window.tabs, window.centralWidget(), *dialogs]
        area = QApplication.activeModalWidget() or area or self.random.choice(areas)
        controls = [
            w for w in area.findChildren(QWidget) if isinstance(w, CONTROLS) and w.isVisible() and w.isEnabled()
        ]
        controls = [w for w in controls if not w.objectName().startswith("qt_dockwidget")]
        if controls:
            widget = self.random.choice(controls)
            self.log[-1] = f"{type(widget).__name__} {widget.accessibleName()}"
            self.use(widget)

    def use(self, widget):
        choice = self.random.choice
        if isinstance(widget, QAbstractButton):
            if getattr(widget, "menu", lambda: None)():  # a menu would wait for the mouse
                actions = [action for action in widget.menu().actions() if action.isEnabled()]
                return actions and choice(actions).trigger()
            return widget.click()
        if isinstance(widget, QComboBox | QAbstractSpinBox | QTabBar):
            keys = (
                [Qt.Key.Key_Left, Qt.Key.Key_Right] if isinstance(widget, QTabBar) else [Qt.Key.Key_Up, Qt.Key.Key_Down]
            )
            return QTest.keyClick(widget, choice([*keys, Qt.Key.Key_End, Qt.Key.Key_Home]))
        if isinstance(widget, QLineEdit | QPlainTextEdit):
            widget.window().activateWindow()
            widget.setFocus()
            widget.selectAll()
            QTest.keyClicks(widget, choice(TEXTS))
            return QTest.keyClick(widget, Qt.Key.Key_Return)
        viewport = widget.viewport()
        point = viewport.rect().topLeft()
        point.setX(self.random.randint(1, max(1, min(viewport.width(), 400))))
        point.setY(self.random.randint(1, max(1, min(viewport.height(), 120))))
        QTest.mouseClick(viewport, Qt.MouseButton.LeftButton, pos=point)
        if isinstance(widget, QHeaderView):
            return None
        if self.random.random() < 0.3:
            QTest.keyClicks(widget, choice(TEXTS)[:1])
        return QTest.keyClick(widget, choice(KEYS))

    def verify(self):
        """A result that is shown as fresh is what running its analysis afresh gives."""
        self.wait()
        self.session.fit_worker.cancel_all()
        self.finish_data_jobs()
        self.session.fit_worker.cancel_all()
        settle(self.window)
        entry = self.session.entry
        if entry is None or (keyed := self.session.result(entry)) is None or self.session.status(entry) == "incomplete":
            return
        assert self.window.results.page.result is keyed.result
        is_fresh = self.session.status(entry) == "fresh"
        assert is_fresh or "out of date" in self.window.plot_docks[0].windowTitle() or not keyed.result.plots
        if is_fresh and entry.analysis.order < 300:  # the resampling analyses would take too long
            try:
                again = entry.analysis.run(self.session.prepared(entry.dataset_id).table, Progress())
            except InputError as error:
                assert keyed.result.notices[0].text == str(error)
            else:
                assert as_text(again) == as_text(keyed.result)
