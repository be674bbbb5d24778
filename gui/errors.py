"""Message boxes: what went wrong, and questions that must be answered before going on."""

import logging
from collections.abc import Callable, Mapping
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QApplication, QMessageBox, QPushButton, QWidget

from engine.errors import InputError


def data_folder() -> Path:
    """Where the log and recovery files live."""
    folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


Role = QMessageBox.ButtonRole
Answers = Mapping[str, tuple[Role, Callable[[], object]]]


def show_error(parent: QWidget | None, error: InputError | str) -> None:
    ask(parent, str(error), {"OK": (Role.AcceptRole, lambda: None)}, QMessageBox.Icon.Warning)


def ask(
    parent: QWidget | None, text: str, answers: Answers, icon: QMessageBox.Icon = QMessageBox.Icon.Question
) -> None:
    """The first answer is the default, and the last is taken if the box is closed."""
    box = QMessageBox(icon, "LogitLab", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    buttons = [(QPushButton(title), role, then) for title, (role, then) in answers.items()]
    (first, *_), (last, _, otherwise) = buttons[0], buttons[-1]
    first.setProperty("look", "primary")
    for button, role, _ in buttons:
        box.addButton(button, role)
    box.setDefaultButton(first)
    box.setEscapeButton(last)
    box.finished.connect(lambda: next((then for one, _, then in buttons if one is box.clickedButton()), otherwise)())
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
