"""Putting the keyboard's focus where the user will want it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QWidget


def focus_first(part: QWidget) -> bool:
    """On the first control in it that Tab would visit. Whether there was one."""
    for widget in (part.focusProxy() or part, *part.findChildren(QWidget)):
        is_control = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not isinstance(widget, QScrollArea)
        if is_control and widget.isEnabled() and widget.isVisibleTo(part.window()):
            widget.setFocus(Qt.FocusReason.TabFocusReason)
            return True
    return False
