"""Controls that show users' names, which may be of any length, on one line."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFontMetrics, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QCheckBox, QLabel, QListWidget, QListWidgetItem, QSizePolicy, QStyle

from gui.widgets import literal, tooltip

TIMES = " × "


def shortened(text: str, metrics: QFontMetrics, room: int) -> str:
    """Each variable of an interaction keeps a share of the room, and its two ends, where long names tend to differ."""
    parts = text.split(TIMES)
    room -= (len(parts) - 1) * metrics.horizontalAdvance(TIMES)
    shortest_first = sorted(range(len(parts)), key=lambda index: metrics.horizontalAdvance(parts[index]))
    for done, index in enumerate(shortest_first):
        parts[index] = metrics.elidedText(parts[index], Qt.TextElideMode.ElideMiddle, room // (len(parts) - done))
        room -= metrics.horizontalAdvance(parts[index])
    return TIMES.join(parts)


class NameLabel(QLabel):
    """Asks for no more than `widest` pixels, and shortens the name to what it gets."""

    def __init__(self, name: str, widest: int) -> None:
        super().__init__()
        self._name, self._widest = name, widest
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(name)
        self.setToolTip(tooltip(name))

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(min(metrics.horizontalAdvance(self._name) + 2, self._widest), metrics.height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setText(shortened(self._name, self.fontMetrics(), self.width()))


class NameBox(QCheckBox):
    def __init__(self, name: str) -> None:
        super().__init__(literal(name))
        self.setAccessibleName(name)
        self.setToolTip(tooltip(name))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        tick = self.style().pixelMetric(QStyle.PixelMetric.PM_IndicatorWidth) + 8
        self.setText(literal(shortened(self.accessibleName(), self.fontMetrics(), self.width() - tick)))


class NameList(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setIconSize(QSize(16, 16))  # now, because rows are measured before the style sheet applies
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)

    def add(self, name: str) -> QListWidgetItem:
        item = QListWidgetItem(name, self)
        item.setToolTip(tooltip(name))
        return item

    def height_of(self, rows: int) -> int:
        return rows * max(self.sizeHintForRow(0), self.fontMetrics().height() + 2) + 2 * self.frameWidth() + 4


class TickList(NameList):
    """A click anywhere on a row ticks it, as it does on a check box's text."""

    def __init__(self) -> None:
        super().__init__()
        self.itemClicked.connect(self._tick)

    def add(self, name: str) -> QListWidgetItem:
        item = super().add(name)
        item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsUserCheckable)  # or a click on the box would count twice
        return item

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentItem():
            self._tick(self.currentItem())
        else:
            super().keyPressEvent(event)

    def _tick(self, item: QListWidgetItem) -> None:
        is_ticked = item.checkState() == Qt.CheckState.Checked
        item.setCheckState(Qt.CheckState.Unchecked if is_ticked else Qt.CheckState.Checked)
