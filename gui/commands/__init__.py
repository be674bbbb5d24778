"""What the menus do. Each `Commands` subclass in this package is found and installed in the window."""

from typing import TYPE_CHECKING, ClassVar

from PySide6.QtCore import QObject

if TYPE_CHECKING:
    from gui.window import MainWindow


class Commands(QObject):
    """A group of related commands. Its constructor adds them with `window.add_action`."""

    order: ClassVar[int] = 0  # groups are installed, and so appear in menus, in this order

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.window = window
        self.session = window.session

    def refresh(self) -> None:
        """Enable what can be used now. Called whenever the project, the selection or a result changes."""

    def may_close(self) -> bool:
        """Asked before the window closes."""
        return True
