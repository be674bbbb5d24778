"""Draws a plot block with pyqtgraph. The screen and every export use this one route."""

import html
import math
import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from engine.results.blocks import Axis, Panel, Plot, Series
from gui import theme
from gui.widgets import tooltip

SYMBOLS = ("o", "s", "t1", "d", "t", "p", "h", "star")
DASHES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine)
MOST_LABELS = 30


def draw(plot: Plot, layout: Any, colours: theme.Colours, row_clicked: Callable[[int], object] | None = None) -> None:
    """Fill an empty `pg.GraphicsLayout`."""
    n_columns = len(plot.panels) if len(plot.panels) <= 3 else math.ceil(math.sqrt(len(plot.panels)))
    named = {series.name: series for panel in plot.panels for series in panel.series if series.name}
    if named:
        layout.addItem(_legend(plot.legend, named, colours), row=0, col=0, colspan=n_columns)
    for index, panel in enumerate(plot.panels):
        row, column = divmod(index, n_columns)
        axes = {"bottom": _AxisItem("bottom", plot.x, colours), "left": _AxisItem("left", plot.y, colours)}
        item = layout.addPlot(row=row + 1, col=column, axisItems=axes, enableMenu=False)
        item.hideButtons()
        item.setMouseEnabled(False, False)
        item.invertY(plot.y.reversed)
        if plot.x.label:
            item.setLabel("bottom", html.escape(plot.x.label), color=colours.text)
        if column:
            axes["left"].setStyle(showValues=False)
        elif plot.y.label:
            item.setLabel("left", html.escape(plot.y.label), color=colours.text)
        if panel.title:
            item.setTitle(html.escape(panel.title), color=colours.text, size="9pt")
        _Painter(item, plot, colours, row_clicked).panel(panel)
        item.setRange(xRange=_range(plot, "x"), yRange=_range(plot, "y"), padding=0)


def _scaled(values: Any, axis: Axis) -> Any:
    """In the plot's coordinates, with NaN for what cannot be drawn."""
    numbers = np.asarray(values, dtype=float)
    if axis.log:
        numbers = np.log10(np.where(numbers > 0, numbers, np.nan))
    return np.where(np.abs(numbers) < 1e100, numbers, np.nan)


def _range(plot: Plot, name: str) -> tuple[float, float]:
    """One range for all panels."""
    axis: Axis = getattr(plot, name)
    if axis.categories and not axis.positions and not axis.limits:
        return -0.6, len(axis.categories) - 0.4
    parts = [getattr(panel, f"{name}_guides") for panel in plot.panels]
    for series in (series for panel in plot.panels for series in panel.series):
        centres = np.array(getattr(series, name))
        size = np.array((series.width if name == "x" else series.height) or 0.0) / 2
        parts += [centres - size, centres + size]
        if series.horizontal == (name == "x"):
            parts += [series.lower, series.upper, [0.0] * (series.mark in ("bars", "area"))]
    values = _scaled(axis.limits or np.concatenate(parts), axis)
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if len(values) else (0, 1)
    margin = (0.02 if axis.limits else 0.06) * (high - low) or 0.5
    return float(low - margin), float(high + margin)


class _AxisItem(pg.AxisItem):  # type: ignore[misc]
    def __init__(self, side: str, axis: Axis, colours: theme.Colours) -> None:
        super().__init__(side, pen=pg.mkPen(colours.muted), textPen=pg.mkPen(colours.text), maxTickLength=4)
        self._axis = axis
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=0, hideOverlappingLabels=False, tickTextOffset=4)
        if axis.categories:
            ticks = list(zip(axis.positions or range(len(axis.categories)), axis.categories, strict=True))
            room = 24 if side == "left" else max(48 // len(ticks), 5)
            ticks = ticks[:: math.ceil(len(ticks) / (MOST_LABELS if side == "left" else 10))]
            wrapped = [(at, textwrap.fill(text, room, max_lines=2, placeholder="…")) for at, text in ticks]
            self.setTicks([wrapped])
            if side == "bottom" and any("\n" in text for _, text in wrapped):
                self.setStyle(tickTextHeight=32, autoExpandTextSpace=False)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        """A few round values; on a log axis, round ratios."""
        low, high = sorted((low, high))
        most = max(3, min(7, int(size / 45)))
        if self._axis.log and 0.7 < high - low < 60:
            powers = range(math.floor(low), math.ceil(high) + 1)
            for multiples in ((1, 2, 5), (1, 3), (1,)):
                values = [v for p in powers for m in multiples if low <= (v := p + math.log10(m)) <= high]
                if len(values) <= most:
                    break
            return [(1, values[:: math.ceil(len(values) / most) or 1])]
        narrow_log = self._axis.log and high - low <= 0.7
        if narrow_log:
            low, high = 10**low, 10**high
        rough = max(high - low, 1e-300) / most
        step = next(s for m in (1, 2, 5, 10) if (s := m * 10.0 ** math.floor(math.log10(rough))) >= rough)
        values = [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]
        return [(step, [math.log10(value) for value in values] if narrow_log else values)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [f"{10**value if self._axis.log else value:.7g}".replace("-", "−") for value in values]


def _colour(series: Series, colours: theme.Colours, alpha: float = 1.0) -> QColor:
    colour = QColor(colours.muted if series.colour is None else colours.series[series.colour % len(colours.series)])
    colour.setAlphaF(alpha)
    return colour


def _style(series: Series, colours: theme.Colours) -> dict[str, Any]:
    """Each series differs in symbol or dash as well as in colour, so that it survives greyscale."""
    index, colour = series.colour or 0, _colour(series, colours)
    if series.mark in ("line", "dashes"):
        dash = Qt.PenStyle.DashLine if series.mark == "dashes" else DASHES[index % len(DASHES)]
        return {"pen": pg.mkPen(colour, width=2, style=dash)}
    if series.mark in ("bars", "area", "tiles"):
        return {"pen": pg.mkPen(colour), "brush": _colour(series, colours, (0.85, 0.35, 0.6, 0.15)[index % 4])}
    symbol = "x" if series.mark == "crosses" else SYMBOLS[index % len(SYMBOLS)]
    small = series.mark == "dots"
    return {
        "symbol": symbol,
        "size": 4 if small else 9,
        "pen": None,
        "brush": _colour(series, colours, 0.6 if small else 1),
    }


def _legend(title: str, named: dict[str, Series], colours: theme.Colours) -> Any:
    per_row = max(1, min(4, 36 // (max(map(len, named)) + 4)))
    legend = pg.LegendItem(labelTextColor=colours.text, colCount=per_row, verSpacing=-6, frame=False)
    for name, series in named.items():
        style = _style(series, colours)
        if series.mark in ("bars", "area", "tiles"):
            style |= {"symbol": "s", "size": 11}
        sample = pg.ScatterPlotItem(**style) if "symbol" in style else pg.PlotDataItem(**style)
        legend.addItem(sample, html.escape(name))
    row = pg.GraphicsLayout()
    row.setContentsMargins(0, 0, 0, 0)
    row.addLabel("")
    row.addLabel(html.escape(title), color=colours.muted, size="9pt")
    row.addItem(legend)
    row.addLabel("")
    for column in (0, 3):
        row.layout.setColumnStretchFactor(column, 100)
    row.setMaximumHeight(8 + 18 * math.ceil(len(named) / per_row))
    legend.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
    return row


class _Painter:
    def __init__(
        self, item: Any, plot: Plot, colours: theme.Colours, row_clicked: Callable[[int], object] | None
    ) -> None:
        self.item, self.plot, self.colours, self.row_clicked = item, plot, colours, row_clicked

    def panel(self, panel: Panel) -> None:
        pen = pg.mkPen(self.colours.muted, style=Qt.PenStyle.DotLine)
        for angle, guides, axis in ((90, panel.x_guides, self.plot.x), (0, panel.y_guides, self.plot.y)):
            for position in _scaled(guides, axis):
                if np.isfinite(position):
                    self.item.addItem(pg.InfiniteLine(position, angle, pen))
        for series in panel.series:
            if series.x:
                self.series(series, _scaled(series.x, self.plot.x), _scaled(series.y, self.plot.y))

    def series(self, series: Series, x: Any, y: Any) -> None:
        add, style = self.item.addItem, _style(series, self.colours)
        drawn = np.isfinite(x) & np.isfinite(y)
        if series.mark == "labels":
            for i in np.flatnonzero(drawn):
                text = pg.TextItem(series.texts[i], self.colours.text, anchor=(0.5, 0.5))
                text.setPos(x[i], y[i])
                add(text)
            return
        if not drawn.any():
            return
        if series.mark in ("line", "dashes"):
            add(pg.PlotCurveItem(x, y, connect="finite", antialias=True, **style))
        elif series.mark == "area":
            add(pg.PlotCurveItem(x[drawn], y[drawn], fillLevel=0, antialias=True, **style))
        elif series.mark == "bars":
            add(
                pg.BarGraphItem(
                    x=x[drawn], height=y[drawn], width=np.resize(series.width or 0.7, len(x))[drawn], **style
                )
            )
        elif series.mark == "tiles":
            brushes = [theme.shade(amount) for amount in series.shading or [0.0] * len(x)]
            pen = pg.mkPen(self.colours.muted)
            add(
                pg.BarGraphItem(
                    x=x, y=y, width=np.array(series.width), height=np.array(series.height), brushes=brushes, pen=pen
                )
            )
        if series.lower:
            self.intervals(series, x, y)
        if "symbol" in style or series.texts:  # other marks get invisible points to hover over
            self.points(series, x, y, drawn, style if "symbol" in style else {"pen": None, "brush": None, "size": 14})

    def intervals(self, series: Series, x: Any, y: Any) -> None:
        name = "x" if series.horizontal else "y"
        axis, (low, high) = getattr(self.plot, name), _range(self.plot, name)
        known = ~(np.isnan(series.lower) | np.isnan(series.upper)) & np.isfinite(y if series.horizontal else x)
        # An unbounded end runs off the plot.
        lower = np.nan_to_num(_scaled(series.lower, axis), nan=low)[known]
        upper = np.nan_to_num(_scaled(series.upper, axis), nan=high)[known]
        if not known.any():
            return
        if series.mark in ("line", "dashes"):
            edges = (pg.PlotCurveItem(x[known], edge) for edge in (lower, upper))
            self.item.addItem(pg.FillBetweenItem(*edges, brush=_colour(series, self.colours, 0.16)))
            return
        along, across = np.column_stack([lower, upper]).ravel(), np.repeat((y if series.horizontal else x)[known], 2)
        colour = QColor(self.colours.text) if series.mark == "bars" else _colour(series, self.colours)
        pen = pg.mkPen(colour, width=1 if series.mark == "dots" else 1.6)
        self.item.addItem(
            pg.PlotCurveItem(*((along, across) if series.horizontal else (across, along)), connect="pairs", pen=pen)
        )

    def points(self, series: Series, x: Any, y: Any, drawn: Any, style: dict[str, Any]) -> None:
        def tip(x: float, y: float, data: int) -> str:
            return tooltip(series.texts[data] if series.texts else f"{series.x[data]:.4g}, {series.y[data]:.4g}")

        points = pg.ScatterPlotItem(
            x[drawn], y[drawn], data=np.flatnonzero(drawn), hoverable=True, tip=tip, antialias=True, **style
        )
        if series.rows and (clicked := self.row_clicked):
            points.sigClicked.connect(lambda _, hit, event: clicked(series.rows[hit[0].data()]))
        self.item.addItem(points)
