"""Where the panels, axes, legend and titles of a plot go at a given size."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QFont

from engine.results.blocks import Plot, Series
from gui.output.lettering import Lettering, Measure, sized
from gui.output.scales import Scale
from gui.theme import Colours

TICK = 4
GAP = 10  # between panels
KEY = 22  # the width of a sample in the legend
CLOSEST = 0.88  # lines, from one label to the next
SMALLEST = 0.75  # of their usual size, for crowded labels


class Frame:
    """Space is taken from the edges inwards, and the panels share what is left."""

    def __init__(self, plot: Plot, size: QSizeF, font: QFont, colours: Colours, heading: str = "") -> None:
        self.plot, self.colours, self._size = plot, colours, size
        self.x, self.y = Scale.of(plot, "x"), Scale.of(plot, "y")
        self.texts: list[Lettering] = []
        self.rules: list[QLineF] = []
        self.keys: list[tuple[Series, QPointF]] = []
        self.panels: list[QRectF] = []
        self.plain = Measure(font)
        self.small = Measure(sized(font, font.pixelSize() - 1))
        self._free = QRectF(2, 2, size.width() - 8, size.height() - 4)
        if heading:
            bold = Measure(sized(font, font.pixelSize() + 1, bold=True))
            lines = bold.wrapped(heading, self._free.width(), 3)
            self._write(lines, size.width() / 2, 2, (0.5, 0), bold)
            self._free.adjust(0, len(lines) * bold.line + 4, 0, 0)
        self._legend()
        self._arrange()

    def _write(
        self, lines: list[str], x: float, y: float, anchor: tuple[float, float], measure: Measure, angle: float = 0
    ) -> None:
        self.texts.append(Lettering(lines, x, y, anchor, measure.font, self.colours.text, angle))

    def _legend(self) -> None:
        named: dict[str, Series] = {}
        for series in (series for panel in self.plot.panels for series in panel.series if series.name):
            named.setdefault(series.name, series)
        if not named:
            return
        measure, room = self.small, self._free.width()
        entries: list[tuple[str, Series | None]] = [(f"{self.plot.legend}:", None)] if self.plot.legend else []
        entries += named.items()
        longest = room - KEY - 12 if len(named) <= 3 else room / 2 - KEY - 12
        rows: list[list[tuple[str, Series | None, float]]] = [[]]
        for name, sample in entries:
            text = measure.elided(name, longest if sample else room)
            width = measure.width(text) + 9 + (KEY + 2 if sample else 0)
            if rows[-1] and sum(entry[2] for entry in rows[-1]) + width > room + 9:
                rows.append([])
            rows[-1].append((text, sample, width))
        most = max(2, int(0.3 * self._size.height() / (measure.line + 2)))
        if len(rows) > most:
            more = f"and {sum(map(len, rows[most - 1 :]))} more"
            rows[most - 1 :] = [[(more, None, measure.width(more))]]
        for row in rows:
            x = self._free.center().x() - (sum(entry[2] for entry in row) - 9) / 2
            y = self._free.top() + measure.line / 2 + 1
            for text, sample, width in row:
                if sample:
                    self.keys.append((sample, QPointF(x + KEY / 2, y)))
                self._write([text], x + (KEY + 2 if sample else 0), y, (0, 0.5), measure)
                x += width
            self._free.adjust(0, measure.line + 2, 0, 0)

    def _arrange(self) -> None:
        free, plot, small, count = self._free, self.plot, self.small, len(self.plot.panels)
        if not count:
            return
        x_title = self.plain.wrapped(plot.x.label, 0.85 * free.width(), 2)
        y_title = self.plain.wrapped(plot.y.label, free.height() - 24, 2)
        left, top, bottom = free.left(), free.top(), free.bottom()
        free.adjust(
            len(y_title) * self.plain.line + 4 * bool(y_title),
            6,
            0,
            -len(x_title) * self.plain.line - 2 * bool(x_title),
        )
        columns = max(range(1, count + 1), key=lambda n: min(free.width() / n, 1.15 * free.height() / -(-count // n)))
        rows = -(-count // columns)
        columns = -(-count // rows)
        titles = [
            small.wrapped(
                panel.title, (free.width() - 40) / columns - GAP, 2 if rows <= 2 or free.height() > 100 * rows else 1
            )
            for panel in plot.panels
        ]
        strip = max(map(len, titles)) * small.line + 3 * any(titles)

        rough_height = (free.height() - 24) / rows - strip
        y_ticks = self.y.ticks(max(2, min(7, int(rough_height / 36))))
        y_room = min(max((small.width(text) for _, text in y_ticks), default=0), 0.42 * free.width())
        leftmost = free.left()
        free.adjust(y_room + TICK + 3, 0, 0, 0)
        x_ticks = self.x.ticks(max(2, min(7, int(free.width() / columns / 52))))
        if x_ticks and not plot.x.categories:  # the last number may overhang
            free.adjust(
                0, 0, -max(0, small.width(x_ticks[-1][1]) / 2 - (1 - x_ticks[-1][0]) * free.width() / columns - 4), 0
            )
        width = max((free.width() - GAP * (columns - 1)) / columns, 1)
        x_labels, angle, depth = self._x_labels(x_ticks, width, leftmost)
        free.adjust(0, 0, 0, -depth - TICK - 2)
        height = max((free.height() - GAP * (rows - 1)) / rows - strip, 1)
        y_measure = self._fitting(y_ticks, height)
        y_labels = _y_labels(y_ticks, y_room, height, y_measure)

        for index in range(count):
            row, column = divmod(index, columns)
            box = QRectF(
                free.left() + column * (width + GAP), free.top() + strip + row * (height + strip + GAP), width, height
            )
            self.panels.append(box)
            self.rules += [QLineF(box.topLeft(), box.bottomLeft()), QLineF(box.bottomLeft(), box.bottomRight())]
            self._write(titles[index], box.center().x(), box.top() - 3, (0.5, 1), small)
            for share, lines in y_labels:
                y = box.bottom() - share * height
                self.rules.append(QLineF(box.left() - TICK, y, box.left(), y))
                if column == 0:
                    self._write(lines, box.left() - TICK - 3, y, (1, 0.5), y_measure)
            for share, lines in x_labels:
                x = box.left() + share * width
                self.rules.append(QLineF(x, box.bottom(), x, box.bottom() + TICK))
                if index + columns >= count:
                    self._write(lines, x, box.bottom() + TICK + 2, (1, 0.5) if angle else (0.5, 0), small, angle)
        half = max(map(self.plain.width, x_title), default=0) / 2
        self._write(x_title, min(free.center().x(), self._size.width() - half - 2), bottom, (0.5, 1), self.plain)
        half = max(map(self.plain.width, y_title), default=0) / 2
        self._write(y_title, left, max(free.center().y() + strip / 2, top + half), (0.5, 0), self.plain, -90)

    def _fitting(self, ticks: list[tuple[float, str]], height: float) -> Measure:
        """Smaller letters, if then every category can have its label."""
        usual, room = self.small.font.pixelSize(), min(_bands(ticks), default=1) * height
        pixels = int(usual * room / (CLOSEST * self.small.line))
        can_shrink = self.plot.y.categories and SMALLEST * usual <= pixels < usual
        return Measure(sized(self.small.font, pixels)) if can_shrink else self.small

    def _x_labels(
        self, ticks: list[tuple[float, str]], width: float, leftmost: float
    ) -> tuple[list[tuple[float, list[str]]], float, float]:
        """The labels, their angle and the depth that they take. Categories wrap if they can, and otherwise slant."""
        small = self.small
        widest = max((small.width(text) for _, text in ticks[:500]), default=0)
        if not self.plot.x.categories or (widest < 2.5 * small.line and len(ticks) > 8):
            return [(share, [text]) for share, text in _spaced(ticks, (widest + 5) / width)], 0, small.line
        if len(ticks) * small.line < width:
            rooms = [
                min(band, 2 * min(share, 1 - share) + GAP / width) * width - 3
                for (share, _), band in zip(ticks, _bands(ticks), strict=True)
            ]
            level = [(share, small.wrapped(text, room, 3)) for (share, text), room in zip(ticks, rooms, strict=True)]
            whole = all(
                "".join("".join(lines).split()) == "".join(text.split())
                for (_, lines), (_, text) in zip(level, ticks, strict=True)
            )
            if whole or min(rooms) > 6 * small.line:
                return level, 0, small.line * max((len(lines) for _, lines in level), default=0)
        angle = -45 if len(ticks) * 1.3 * small.line <= width else -90
        rise, run = abs(math.sin(math.radians(angle))), math.cos(math.radians(angle))
        room = min(widest, 0.26 * self._size.height() / rise)
        slanted = [
            (share, [small.elided(text, min(room, (self._free.left() + share * width - leftmost) / max(run, 0.01)))])
            for share, text in _spaced(ticks, CLOSEST * small.line / rise / width)
        ]
        return slanted, angle, room * rise + small.line * run / 2 + 2


def _y_labels(
    ticks: list[tuple[float, str]], room: float, height: float, measure: Measure
) -> list[tuple[float, list[str]]]:
    ticks = _spaced(ticks, CLOSEST * measure.line / height)
    return [
        (share, measure.wrapped(text, room, max(1, min(3, int(band * height / measure.line)))))
        for (share, text), band in zip(ticks, _bands(ticks), strict=True)
    ]


def _spaced(ticks: list[tuple[float, str]], least: float) -> list[tuple[float, str]]:
    """Without the ticks that would crowd the one before."""
    kept: list[tuple[float, str]] = []
    for tick in ticks:
        if not kept or tick[0] - kept[-1][0] >= least:
            kept.append(tick)
    return kept


def _bands(ticks: list[tuple[float, str]]) -> list[float]:
    """For each tick, the distance to its nearer neighbour."""
    gaps = np.diff([-1.0, *(share for share, _ in ticks), 2.0])
    return [float(band) for band in np.minimum(gaps[:-1], gaps[1:])]
