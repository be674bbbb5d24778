"""The marks of one panel, as pyqtgraph items.

They are placed in the figure's own coordinates and have pens of real widths, so a figure scales to any resolution.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen, QPolygonF
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPolygonItem, QGraphicsRectItem

from engine.arrays import Floats
from engine.results.blocks import Panel, Series
from gui import theme
from gui.output.frame import KEY, Frame
from gui.output.lettering import Lettering
from gui.output.scales import FAR

# Each series differs in symbol, dash or tint as well as in colour, so that it survives greyscale.
SYMBOLS = ("o", "s", "t1", "d", "t", "star", "p", "t2", "t3")
DASHES = ((), (3, 1.5), (1, 1.2), (4, 1.2, 1, 1.2), (7, 2), (4, 1.2, 1, 1.2, 1, 1.2), (2, 3))
TINTS = (0.6, 0.22, 0.85, 0.08, 0.42)  # the first is pale enough for an error bar to show on it
CROWD = 1000  # marks in a series
MOST_LABELS = 400
REACH = 9  # how near the pointer must come to a point


@dataclass(frozen=True)
class Targets:
    """Where the marks of a series are, for hovering and clicking."""

    series: Series
    x: Floats
    y: Floats
    half_width: Floats | float = 0.0
    half_height: Floats | float = 0.0

    def nearest(self, point: QPointF) -> tuple[float, int]:
        """The distance and index of the nearest mark. A point that is within reach beats the bar behind it."""
        dx, dy = np.abs(self.x - point.x()), np.abs(self.y - point.y())
        distances = np.hypot(dx, dy)
        if self.series.mark in ("bars", "tiles"):
            distances = np.where((dx <= self.half_width + 1) & (dy <= self.half_height + 2), REACH, np.inf)
        index = int(np.argmin(np.nan_to_num(distances, nan=np.inf)))
        return float(np.nan_to_num(distances[index], nan=np.inf)), index


def pen(colour: QColor | str, width: float, dashes: tuple[float, ...] = ()) -> QPen:
    made = QPen(QColor(colour), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.RoundJoin)
    if dashes:
        made.setDashPattern(list(dashes))
    return made


class Marks:
    def __init__(self, frame: Frame, box: QRectF, figure: QGraphicsItem, *, vector: bool) -> None:
        self.frame, self.box, self.colours, self.vector = frame, box, frame.colours, vector
        self.targets: list[Targets] = []
        self.texts: list[Lettering] = []
        self.parent = QGraphicsRectItem(box.adjusted(-1, -3, 3, 1), figure)
        self.parent.setPen(Qt.PenStyle.NoPen)
        self.parent.setFlag(QGraphicsItem.GraphicsItemFlag.ItemClipsChildrenToShape)
        self._items: list[Any] = []  # Python owns them

    def _add(self, item: Any) -> None:
        item.setParentItem(self.parent)
        self._items.append(item)

    def _x(self, values: Any) -> Floats:
        return self.box.left() + self.frame.x.shares(values) * self.box.width()

    def _y(self, values: Any) -> Floats:
        return self.box.bottom() - self.frame.y.shares(values) * self.box.height()

    def _colour(self, series: Series, alpha: float = 1.0) -> QColor:
        palette = self.colours.series
        colour = QColor(self.colours.muted if series.colour is None else palette[series.colour % len(palette)])
        colour.setAlphaF(alpha)
        return colour

    def panel(self, panel: Panel) -> None:
        guide, box = pen(self.colours.muted, 1.0, (1.2, 2.2)), self.box
        for x in self._x(panel.x_guides):
            self._curve([x, x], [box.top(), box.bottom()], guide)
        for y in self._y(panel.y_guides):
            self._curve([box.left(), box.right()], [y, y], guide)
        for series in sorted((series for series in panel.series if series.x), key=lambda s: s.mark == "labels"):
            self._series(series, self._x(series.x), self._y(series.y))

    def key(self, series: Series, at: QPointF) -> None:
        """A sample for the legend."""
        x, y = np.array([at.x()]), np.array([at.y()])
        if series.mark in ("line", "dashes"):
            self._curve(x + np.array([-0.5, 0.5]) * (KEY - 2), [at.y()] * 2, self._line_pen(series))
        elif series.mark in ("bars", "area", "tiles"):
            self._rectangles(series, x - 6, x + 6, y - 5, y + 5, series.shading[:1])
        else:
            self._points(series, x, y)

    def _series(self, series: Series, x: Floats, y: Floats) -> None:
        if series.mark == "labels":
            self._labels(series, x, y)
            return
        half_width: Any = 0.0
        half_height: Any = 0.0
        centre_x, centre_y = x, y
        if series.mark in ("bars", "tiles"):
            left, right, top, bottom = self._edges(series)
            self._rectangles(series, left, right, top, bottom, series.shading)
            centre_x, centre_y = (left + right) / 2, (top + bottom) / 2
            half_width, half_height = np.abs(right - left) / 2, np.abs(bottom - top) / 2
        self.targets.append(Targets(series, centre_x, centre_y, half_width, half_height))
        if series.lower:
            self._intervals(series, x, y)
        if series.mark == "area" and not series.lower:
            base = np.zeros(len(x))
            self._band(series, x, y, *((self._x(base), y) if series.horizontal else (x, self._y(base))))
        if series.mark in ("line", "dashes", "area"):
            self._curve(x, y, pen(self._colour(series), 1.2) if series.mark == "area" else self._line_pen(series))
        if series.mark in ("points", "crosses", "dots") or (series.mark == "line" and len(x) == 1):
            self._points(series, x, y)

    def _line_pen(self, series: Series) -> QPen:
        if series.mark == "dashes":
            return pen(self._colour(series), 1.3, (4, 3))
        return pen(
            self._colour(series), 1.0 if series.colour is None else 1.9, DASHES[(series.colour or 0) % len(DASHES)]
        )

    def _curve(self, x: Any, y: Any, stroke: QPen, connect: str = "finite") -> None:
        x, y = np.asarray(x), np.asarray(y)
        if len(x) > CROWD and connect == "finite":  # stroking is slow; leave out steps too small to see
            moved = np.diff(np.round(x * 2), prepend=np.nan) != 0
            moved |= np.diff(np.round(y * 2), prepend=np.nan) != 0
            x, y = x[moved], y[moved]
        if (np.isfinite(x) & np.isfinite(y)).sum() > 1:
            curve = pg.PlotCurveItem(x, y, connect=connect, pen=stroke, antialias=True)
            curve.setSegmentedLineMode("on" if connect == "pairs" else "off")
            self._add(curve)

    def _band(self, series: Series, x: Floats, y: Floats, back_x: Floats, back_y: Floats) -> None:
        known = np.isfinite(x + y + back_x + back_y)
        outline = zip(np.r_[x[known], back_x[known][::-1]], np.r_[y[known], back_y[known][::-1]], strict=True)
        band = QGraphicsPolygonItem(QPolygonF([QPointF(*point) for point in outline]))
        band.setPen(Qt.PenStyle.NoPen)
        band.setBrush(self._colour(series, 0.3 if series.mark == "area" else 0.16))
        self._add(band)

    def _edges(self, series: Series) -> tuple[Floats, Floats, Floats, Floats]:
        x, y = np.array(series.x), np.array(series.y)
        half = np.array(series.width or (1.0 if series.mark == "tiles" else 0.7)) / 2
        if series.mark == "tiles":
            rise = np.array(series.height or 1.0) / 2
            return self._x(x - half), self._x(x + half), self._y(y + rise), self._y(y - rise)
        base = np.zeros(len(x))
        if series.horizontal:
            return self._x(base), self._x(x), self._y(y + half), self._y(y - half)
        return self._x(x - half), self._x(x + half), self._y(y), self._y(base)

    def _rectangles(
        self, series: Series, left: Floats, right: Floats, top: Floats, bottom: Floats, shading: tuple[float, ...]
    ) -> None:
        known = np.isfinite(left + right + top + bottom)
        if not known.any():
            return
        tint = 0.35 if series.colour is None or series.mark == "area" else TINTS[series.colour % len(TINTS)]
        style: dict[str, Any] = {"pen": pen(self._colour(series), 0.8), "brush": self._colour(series, tint)}
        if shading:  # a broken outline tells red from blue in greyscale
            solid, broken = pen(self.colours.muted, 0.8), pen(self.colours.muted, 0.8, (4, 2.5))
            amounts = np.array(shading)[known].tolist()
            style = {
                "brushes": [theme.shade(amount) for amount in amounts],
                "pens": [broken if amount < 0 and len(amounts) < CROWD else solid for amount in amounts],
            }
        self._add(pg.BarGraphItem(x0=left[known], x1=right[known], y0=top[known], y1=bottom[known], **style))

    def _intervals(self, series: Series, x: Floats, y: Floats) -> None:
        """An unbounded end runs off the panel, and so shows no cap."""
        place, across = (self._x, y) if series.horizontal else (self._y, x)
        lower, upper = place(series.lower), place(series.upper)
        if series.mark in ("line", "dashes", "area"):
            self._band(series, *((lower, y, upper, y) if series.horizontal else (x, lower, x, upper)))
            return
        known = np.isfinite(lower + upper + across)
        lower, upper, across = lower[known], upper[known], across[known]
        along, beside = [lower, upper], [across, across]
        few = series.mark != "dots" and len(across) <= 24
        if few:
            along += [lower, lower, upper, upper]
            beside += [across - 2.5, across + 2.5] * 2
        ends = np.column_stack(along).ravel(), np.column_stack(beside).ravel()
        colour = QColor(self.colours.text) if series.mark == "bars" else self._colour(series, 1 if few else 0.6)
        stroke = pen(colour, 1.3 if few else 0.9)
        self._curve(ends[not series.horizontal], ends[series.horizontal], stroke, "pairs")

    def _points(self, series: Series, x: Floats, y: Floats) -> None:
        known = (np.abs(x - self.box.center().x()) < (FAR - 1) * self.box.width()) & np.isfinite(y)
        x, y = x[known], y[known]
        small = len(x) > (24 if series.mark == "dots" else 200)
        size = 4.0 if small else 8.0 if len(x) <= 24 and series.mark != "dots" else 5.5
        colour = self._colour(series, 0.65 if small else 1)
        if len(x) > CROWD:  # of those that hide one another, one is drawn
            _, distinct = np.unique(np.round(x / 1.5) * 1e6 + np.round(y / 1.5), return_index=True)
            x, y = x[distinct], y[distinct]
        if series.mark == "crosses":
            arm = 0.36 * size * np.array([-1, 1, -1, 1])
            self._curve((x[:, None] + arm).ravel(), (y[:, None] + arm[[0, 1, 1, 0]]).ravel(), pen(colour, 1.1), "pairs")
        elif self.vector and len(x) > CROWD:  # round strokes are recorded in one call, and symbols one by one
            stroke = pen(colour, size)
            stroke.setCapStyle(Qt.PenCapStyle.RoundCap)
            self._curve(np.column_stack([x, x + 0.01]).ravel(), np.repeat(y, 2), stroke, "pairs")
        elif len(x):
            symbol = SYMBOLS[(series.colour or 0) % len(SYMBOLS)]
            size *= {"o": 1, "s": 0.9}.get(symbol, 1.2)
            style = {"symbol": symbol, "size": size, "pen": None, "brush": colour}
            self._add(pg.ScatterPlotItem(x, y, pxMode=not self.vector, antialias=True, **style))

    def _labels(self, series: Series, x: Floats, y: Floats) -> None:
        """A label steps aside from its point. One that would cover another, or spill from its tile, is left out."""
        measure, box = self.frame.small, self.box
        taken: list[QRectF] = []
        for at_x, at_y, text in list(zip(x.tolist(), y.tolist(), series.texts, strict=False))[:MOST_LABELS]:
            point = QPointF(at_x, at_y)
            if not (text and np.isfinite(at_x + at_y) and box.adjusted(-1, -1, 1, 1).contains(point)):
                continue
            lines = measure.wrapped(text, 0.6 * box.width(), 3)
            place = QRectF(0, 0, max(map(measure.width, lines), default=0), len(lines) * measure.line)
            place.moveCenter(point)
            fits = True
            for targets in self.targets:
                distance, index = targets.nearest(point)
                if targets.series.mark == "tiles" and distance <= REACH:
                    room = np.asarray(targets.half_width)[index], np.asarray(targets.half_height)[index]
                    fits &= place.width() <= 2 * room[0] and place.height() <= 2 * room[1] + 3
                elif distance < 3:
                    step = place.height() / 2 + 4
                    place.moveCenter(point + QPointF(0, -step if place.top() - step > box.top() - 6 else step))
            place.moveLeft(max(box.left() + 1, min(place.left(), box.right() - place.width())))
            if fits and not any(place.adjusted(0, 2, 0, -2).intersects(other) for other in taken):
                taken.append(place)
                middle = place.center()
                self.texts.append(Lettering(lines, middle.x(), middle.y(), (0.5, 0.5), measure.font, self.colours.text))
