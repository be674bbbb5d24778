"""Moving the keyboard's focus."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QPlainTextEdit, QScrollArea, QWidget


def focus_first(part: QWidget) -> bool:
    """On the first control in it that Tab would visit. Whether there was one."""
    for widget in (part.focusProxy() or part, *part.findChildren(QWidget)):
        is_control = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not isinstance(widget, QScrollArea)
        if is_control and widget.isEnabled() and widget.isVisibleTo(part.window()):
            widget.setFocus(Qt.FocusReason.TabFocusReason)
            if isinstance(widget, QLineEdit):
                widget.selectAll()  # as Tab does, but Qt omits while the window is still opening
            return True
    return False


def finish_typing() -> None:
    """Hand in a half-typed cell or field, as leaving it would. Shortcuts and the toolbar do not take the focus."""
    typing = QApplication.focusWidget()
    if isinstance(typing, QLineEdit | QAbstractSpinBox | QPlainTextEdit) and (around := typing.parentWidget()):
        typing.clearFocus()
        (typing if typing.isVisible() else around).setFocus()  # a cell's editor has closed
