"""Telling the user that something went wrong."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from engine.errors import InputError


def data_folder() -> Path:
    """Where the log and recovery files live."""
    folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def show_error(parent: QWidget | None, error: InputError | str) -> None:
    box = QMessageBox(QMessageBox.Icon.Warning, "LogitLab", str(error), QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def handle_unexpected(
    window: QWidget, kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """For `sys.excepthook`. The project is immutable, so a failed command cannot have damaged it."""
    if isinstance(error, InputError):
        show_error(window, error)
        return
    log, path = logging.getLogger("logitlab"), data_folder() / "errors.log"
    handler = RotatingFileHandler(path, maxBytes=1_000_000, backupCount=1, encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.addHandler(handler)
    log.error("Unexpected error", exc_info=(kind, error, trace))
    log.removeHandler(handler)
    handler.close()
    if not isinstance(QApplication.activeModalWidget(), QMessageBox):  # one dialog, however often it repeats
        show_error(window, f"LogitLab met an unexpected error. Your work is unchanged.\n\nThe details are in {path}")
