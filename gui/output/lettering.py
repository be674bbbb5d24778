"""Plain text that is fitted to the room it has, and painted alike on the screen and in files."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from engine.results.typography import printable


def sized(font: QFont, pixels: int, *, bold: bool = False) -> QFont:
    """A size in pixels and no hinting make text take the same room on every device."""
    font = QFont(font)
    font.setPixelSize(pixels)
    font.setBold(bold)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setFeature(QFont.Tag("liga"), 0)  # a search for "fit" would miss a ligature
    return font


class Measure:
    def __init__(self, font: QFont) -> None:
        self.font = font
        self._metrics = QFontMetricsF(font)
        self.line = 1.2 * font.pixelSize()

    def width(self, text: str) -> float:
        return self._metrics.horizontalAdvance(text)

    def elided(self, text: str, room: float) -> str:
        # In the middle, because long names tend to differ at their ends.
        return self._metrics.elidedText(" ".join(printable(text).split()), Qt.TextElideMode.ElideMiddle, room + 1)

    def wrapped(self, text: str, room: float, most_lines: int) -> list[str]:
        lines: list[str] = []
        for paragraph in text.splitlines():
            for index, word in enumerate(paragraph.split()):
                if lines and (len(lines) >= most_lines or (index and self.width(f"{lines[-1]} {word}") <= room)):
                    lines[-1] += f" {word}"
                else:
                    lines.append(word)
        return [self.elided(line, room) for line in lines]


@dataclass(frozen=True)
class Lettering:
    """Lines of text at a point. `anchor` says which part of them is there: (0, 0) top left, (1, 1) bottom right."""

    lines: list[str]
    x: float
    y: float
    anchor: tuple[float, float]
    font: QFont
    colour: str
    angle: float = 0

    def paint(self, painter: QPainter) -> None:
        measure = Measure(self.font)
        painter.save()
        painter.setFont(self.font)
        painter.setPen(QColor(self.colour))
        painter.translate(self.x, self.y)
        painter.rotate(self.angle)
        top = -self.anchor[1] * measure.line * len(self.lines)
        for index, line in enumerate(self.lines):
            painter.drawText(QPointF(-self.anchor[0] * measure.width(line), top + (index + 0.78) * measure.line), line)
        painter.restore()
