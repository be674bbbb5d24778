"""What the analyses of one variable share."""

import numpy as np
import pandas as pd

from engine.analyses.tables.base import CountsBased
from engine.analyses.tables.plots import bar_plot, bars
from engine.analyses.tables.tabulation import Tabulation, tabulate
from engine.arrays import Floats
from engine.data.columns import as_factor, kind_of, levels_of
from engine.data.typed_table import ROW
from engine.results.blocks import Axis, Plot, make_series
from engine.spec import Column

SMALLEST_PROPORTION = 1e-15


class OneWay(CountsBased, frozen=True):
    column: Column = ""

    def still_needed(self) -> str:
        return "" if self.column else "Choose a variable."

    def tally(self, data: pd.DataFrame) -> tuple[Tabulation, dict[str, float]]:
        """A category that is listed with a count of 0 is kept."""
        tabulation = tabulate(data, "", self.column, "", self.counts)
        found = dict(zip(tabulation.table.levels[ROW], tabulation.table.counts.ravel().tolist(), strict=True))
        if tabulation.empty[ROW]:
            found = {level: found.get(level, 0.0) for level in levels_of(data[self.column])}
        return tabulation, found

    def unseen(self, data: pd.DataFrame, counts: dict[str, float]) -> list[str]:
        """The categories that the column declares, but that no row has."""
        values = data[self.column]
        declared = () if kind_of(values) == "numeric" else as_factor(values).categories
        return [level for level in declared if level not in counts]

    def plot(self, levels: tuple[str, ...], counts: Floats, proportions: Floats, n: float) -> Plot:
        observed = bars(counts, np.full(len(counts), n), name="Observed", colour=1)
        expected = make_series("crosses", range(len(counts)), 100 * proportions, name="Hypothesis")
        return bar_plot(Axis(self.column, levels), "Percent", [observed, expected])
