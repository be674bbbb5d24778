"""Text that is passed on as it is typed, for the forms whose answer follows the typing."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QLineEdit

from engine.data.dataset import Prepared
from gui.forms.fields import Field


class LiveLine(Field):
    """`read` and `write` turn the text into a value and back."""

    def __init__(
        self, placeholder: str = "", read: Callable[[str], Any] = str.strip, write: Callable[[Any], str] = str
    ) -> None:
        super().__init__(QLineEdit(placeholderText=placeholder, maxLength=1_000_000))
        self._read, self._write = read, write
        self.widget.textEdited.connect(lambda text: self.edited.emit(read(text)))

    def display(self, value: Any, spec: Any, data: Prepared) -> None:
        if value != self._read(self.widget.text()):
            self.widget.setText(self._write(value))
            self.widget.setCursorPosition(0)
