"""Starting the window."""

import gc
import sys
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QLocale, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

import resources
from gui import theme
from gui.errors import handle_unexpected
from gui.window import MainWindow


class _Application(QApplication):
    file_opened = Signal(Path)  # macOS sends a double-clicked file as an event, not as an argument

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.file_opened.emit(Path(event.file()))
        return super().event(event)


def application() -> QApplication:
    """The one application object, set up."""
    app = QApplication.instance() or _Application(sys.argv[:1])
    assert isinstance(app, QApplication)
    app.setOrganizationName("LogitLab")
    app.setApplicationName("LogitLab")
    app.setDesktopFileName("logitlab")
    app.setWindowIcon(QIcon(str(resources.ICON)))
    app.setStyle("Fusion")
    QLocale.setDefault(QLocale.c())  # number fields read as results are written, whatever the system's locale
    theme.apply()
    app.styleHints().colorSchemeChanged.connect(theme.apply)
    sys.setswitchinterval(0.0005)  # painting calls Python often, and each call waits this long for a busy worker
    # The collector would otherwise run on a worker thread now and then, and destroy widgets there.
    gc.disable()
    QTimer.singleShot(0, gc.freeze)  # the libraries and the window stay, so later collections need not search them
    collector = QTimer(app, interval=1000)
    collector.timeout.connect(_collect)
    collector.start()
    return app


def _collect() -> None:
    counts, thresholds = gc.get_count(), gc.get_threshold()
    if counts[0] > thresholds[0]:
        gc.collect(2 if counts[2] > thresholds[2] else 1)


def run(path: Path | None) -> int:
    app = application()
    window = MainWindow()
    sys.excepthook = partial(handle_unexpected, window)
    if isinstance(app, _Application):
        app.file_opened.connect(window.open_requested)
    window.show()
    if path:
        window.open_requested.emit(path)
    return app.exec()
