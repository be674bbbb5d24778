"""Undo and redo."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt

from gui.commands import Commands
from gui.mnemonics import menu_text
from gui.widgets import tooltip

if TYPE_CHECKING:
    from gui.window import MainWindow


class UndoCommands(Commands):
    order = 30

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        history = self.session.history
        self.undo = window.add_action("Edit", "&Undo", history.undo, icon="mdi6.undo", keys="Ctrl+Z")
        self.redo = window.add_action("Edit", "&Redo", history.redo, icon="mdi6.redo", keys="Ctrl+Y; Ctrl+Shift+Z")
        self.undo.setIconText("Undo")
        self.redo.setIconText("Redo")
        window.toolbar.addActions([self.undo, self.redo])
        history.indexChanged.connect(self.refresh, Qt.ConnectionType.QueuedConnection)  # `changed` comes too early

    def refresh(self) -> None:
        history = self.session.history
        self.undo.setEnabled(history.canUndo())
        self.redo.setEnabled(history.canRedo())
        for action, text in (self.undo, history.undoText()), (self.redo, history.redoText()):
            action.setText(f"&{action.iconText()} {menu_text(text)}".strip())
            action.setToolTip(tooltip(f"{action.iconText()} {text}"))
