"""The shape of a numeric variable, at a glance."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.data.profile import Profile

MOST_LABELLED_BARS = 12  # so few bars occur only when each stands for one whole number


class Histogram(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.profile = Profile("")
        self.setAccessibleName("Histogram")
        self.setMinimumHeight(90)
        self.setMaximumHeight(220)

    def display(self, profile: Profile) -> None:
        self.profile = profile
        self.setVisible(bool(profile.heights))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        heights, (low, high) = self.profile.heights, self.profile.span
        painter, line, align = QPainter(self), self.fontMetrics().height() + 4, Qt.AlignmentFlag
        floor, is_labelled = self.height() - line, len(heights) <= MOST_LABELLED_BARS
        painter.setPen(self.palette().placeholderText().color())
        painter.drawLine(0, floor, self.width(), floor)
        for index, count in enumerate(heights):
            width, size = self.width() / len(heights), max((floor - line) * count / max(heights), min(count, 1))
            left, gap = index * width, max(width - 56, 1) / 2
            painter.fillRect(QRectF(left + gap, floor - size, width - 2 * gap, size), self.palette().accent())
            if is_labelled:
                painter.drawText(QRectF(left, floor - size - line, width, line), align.AlignCenter, f"{count:,}")
                painter.drawText(QRectF(left, floor, width, line), align.AlignCenter, f"{low + index:.7g}")
        if not is_labelled:
            for value, side in (low, align.AlignLeft), (high, align.AlignRight):
                painter.drawText(self.rect(), side | align.AlignBottom, f"{value:.7g}")
