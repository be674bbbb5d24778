"""The main window: it lays out the parts, and the commands fill its menus."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QByteArray, QSettings, Qt, Signal
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QDockWidget, QMainWindow, QStackedWidget, QTabWidget, QWidget

from engine.discovery import subclasses_in
from gui import theme
from gui.commands import Commands
from gui.data.page import DataPage
from gui.forms.panel import OptionsPanel
from gui.mnemonics import add_mnemonics
from gui.outline import Outline
from gui.output.plot_dock import PlotDock
from gui.output.results_view import ResultsView
from gui.start_page import StartPage
from gui.state import Session
from gui.status_bar import StatusBar

MENUS = ("&File", "&Edit", "&Data", "&Analyse", "&Tools", "&View", "&Help")

C = TypeVar("C", bound=Commands)


class MainWindow(QMainWindow):
    open_requested = Signal(Path)  # by a drop, or on the command line

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("LogitLab")
        self.setAcceptDrops(True)
        self.session = session = Session(self)
        self.menus = {title.replace("&", ""): self.menuBar().addMenu(title) for title in MENUS}
        self.toolbar = self.addToolBar("Toolbar")
        self.toolbar.setObjectName("toolbar")
        self.toolbar.setMovable(False)
        self.toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.status = StatusBar(session)
        self.setStatusBar(self.status)

        self.start_page, self.data_page, self.results = StartPage(), DataPage(session), ResultsView(session)
        self.tabs = QTabWidget()
        self.tabs.setDocumentMode(True)
        self.tabs.tabBar().setAccessibleName("Pages")
        self.tabs.addTab(self.data_page, "Data")
        self.tabs.addTab(self.results, "Results")
        # The docks belong to an inner window, so that the start page can take the place of them all.
        self.workspace = QMainWindow(self, Qt.WindowType.Widget)
        self.workspace.setWindowFlags(Qt.WindowType.Widget)
        self.workspace.setCentralWidget(self.tabs)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start_page)
        self._pages.addWidget(self.workspace)
        self.setCentralWidget(self._pages)

        self.outline, self.options = Outline(session), OptionsPanel(session)
        self.plot_docks = [PlotDock(session, 0), PlotDock(session, 1)]
        self.docks = [_dock("Project", self.outline), _dock("Options", self.options), *self.plot_docks]
        for dock in self.plot_docks:
            dock.setMinimumWidth(240)
        self.options.title_changed.connect(self.docks[1].setWindowTitle)

        kinds = sorted(subclasses_in("gui.commands", Commands), key=lambda kind: kind.order)
        self._commands = [kind(self) for kind in kinds]
        self.menus["File"].addSeparator()
        self.add_action("File", "&Quit", self.close, keys="Ctrl+Q")
        for menu in self.menus.values():
            add_mnemonics(menu)
        session.changed.connect(self._refresh)
        session.tab_requested.connect(self.show_tab)
        self.setStyleSheet(theme.style_sheet())
        self.resize(1340, 720)
        self.reset_layout()
        self._arranged = False
        if isinstance(geometry := QSettings().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        self._refresh()

    def add_action(self, menu: str, text: str, slot: Callable[[], object], icon: str = "", keys: str = "") -> QAction:
        """`keys` may list several shortcuts, separated by "; "."""
        action = self.menus[menu].addAction(text)
        action.triggered.connect(lambda: slot())
        if icon:
            action.setIcon(theme.icon(icon))
        if keys:
            action.setShortcuts(QKeySequence.listFromString(keys))
        return action

    def commands(self, kind: type[C]) -> C:
        return next(group for group in self._commands if isinstance(group, kind))

    def show_tab(self, title: str) -> None:
        for index in range(self.tabs.count()):
            if self.tabs.tabText(index) == title:
                self.tabs.setCurrentIndex(index)

    def reset_layout(self) -> None:
        for dock in self.docks:
            side = (
                Qt.DockWidgetArea.RightDockWidgetArea
                if dock in self.plot_docks
                else Qt.DockWidgetArea.LeftDockWidgetArea
            )
            dock.setFloating(False)
            self.workspace.addDockWidget(side, dock)
            dock.show()
        self.workspace.resizeDocks(self.docks, [350, 350, 350, 350], Qt.Orientation.Horizontal)
        self.workspace.resizeDocks(self.docks, [60, 590, 325, 325], Qt.Orientation.Vertical)

    def _refresh(self) -> None:
        self._pages.setCurrentWidget(self.workspace if self.session.project.datasets else self.start_page)
        if self.workspace.isVisible() and not self._arranged:  # docks take sizes only once they are shown
            self._arranged = True
            self.workspace.resize(self._pages.size())
            self.reset_layout()
            if isinstance(docks := QSettings().value("docks"), QByteArray):
                self.workspace.restoreState(docks)
        for group in self._commands:
            group.refresh()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        for url in event.mimeData().urls():
            if url.isLocalFile():
                self.open_requested.emit(Path(url.toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not all(group.may_close() for group in self._commands):
            event.ignore()
            return
        settings = QSettings()
        settings.setValue("geometry", self.saveGeometry())
        if self._arranged:
            settings.setValue("docks", self.workspace.saveState())
        self.session.close()


def _dock(title: str, content: QWidget) -> QDockWidget:
    dock = QDockWidget(title)
    dock.setObjectName(title)
    dock.setWidget(content)
    return dock
