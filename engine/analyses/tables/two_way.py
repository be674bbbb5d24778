"""A two-way table, and the blocks that describe it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.analyses.tables.blocks import NOTABLE_RESIDUAL, grid_table, shading, with_totals
from engine.analyses.tables.plots import bar_plot, bars, grouped_bars, mosaic
from engine.analyses.tables.steps import Reasoning
from engine.arrays import Floats
from engine.results.blocks import Axis, Format, Plot, Table
from engine.results.formats import format_cell
from engine.stats.tables.chi_square import Discrepancy, independence


@dataclass(frozen=True)
class TwoWay:
    row: str
    column: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    counts: Floats
    event: int = 0  # which of two columns
    baseline: int = 0  # which of two rows

    @cached_property
    def fit(self) -> Discrepancy:
        return independence(self.counts)

    @property
    def n(self) -> float:
        return float(self.counts.sum())

    @property
    def is_two_by_two(self) -> bool:
        return self.counts.shape == (2, 2)

    @property
    def outcome(self) -> str:
        return f'{self.column} = "{self.columns[self.event]}"'

    @property
    def comparison(self) -> str:
        """Completes "... times as high"."""
        return f'for {self.row} = "{self.rows[1 - self.baseline]}" as for "{self.rows[self.baseline]}"'

    @property
    def legend(self) -> str:
        compared, baseline = self.rows[1 - self.baseline], self.rows[self.baseline]
        return f'The event is {self.outcome}; {self.row} = "{compared}" is compared with the baseline "{baseline}".'

    def oriented(self, counts: Floats) -> Floats:
        """2 x 2 counts, in layers or not, with the event's column first and the baseline's row second."""
        return counts[..., [1 - self.baseline, self.baseline], :][..., [self.event, 1 - self.event]]

    def transposed(self) -> "TwoWay":
        return TwoWay(self.column, self.row, self.columns, self.rows, self.counts.T)

    def grid(self, title: str, values: Floats, kind: Format, note: str = "", **extras: object) -> Table:
        """One more row or column of values than of counts is the total."""
        rows, columns = (*self.rows, "Total")[: values.shape[0]], (*self.columns, "Total")[: values.shape[1]]
        note = note or f"The columns are the values of {self.column}."
        return grid_table(title, [self.row], [[row] for row in rows], columns, values, kind, note=note, **extras)

    def count_table(self, title: str = "Counts") -> Table:
        guide = "Each cell counts the observations that have its row's value and its column's value."
        return self.grid(title, with_totals(self.counts), "integer", guide=guide)

    def percent_table(self, of: str) -> Table:
        """Of each "row", of each "column" or of the "total"."""
        cells = with_totals(self.counts)
        whole = {"row": cells[:, -1:], "column": cells[-1], "total": self.n}[of]
        if of == "total":
            title, guide = "Percentages of the total", "The cells add up to 100%."
        else:
            title = f"{of.capitalize()} percentages"
            guide = f"Each {of} adds up to 100%. If the variables were unrelated, all {of}s would be about the same."
        return self.grid(
            title, cells / whole, "percent", f"Percent of {'each' if of != 'total' else 'the'} {of}.", guide=guide
        )

    def expected_table(self) -> Table:
        guide = "The counts that unrelated variables would give on average, with these totals."
        return self.grid(
            "Expected counts", self.fit.expected, "statistic", "Row total × column total / N.", guide=guide
        )

    def residual_table(self) -> Table:
        residuals = self.fit.adjusted_residuals
        return self.grid(
            "Adjusted residuals",
            residuals,
            "statistic",
            f"Shaded beyond ±{NOTABLE_RESIDUAL}: blue for more than expected, orange for fewer.",
            guide="Each is observed minus expected, in standard errors. They show where the association lies. "
            "Even with unrelated variables, about one cell in twenty is shaded by chance.",
            shading=tuple((0.0, *row) for row in shading(residuals).tolist()),
        )

    def plots(self) -> list[Plot]:
        x, totals = Axis(self.row, self.rows), self.counts.sum(1)
        if len(self.columns) == 2:
            proportions = [bar_plot(x, f"Percent with {self.outcome}", [bars(self.counts[:, self.event], totals)])]
        else:
            proportions = grouped_bars(x, self.column, self.columns, self.counts, totals)
        return proportions + mosaic(self.fit, x, Axis(self.column, self.columns))

    def cell_names(self) -> list[str]:
        return [f"{self.rows[i]}, {self.columns[j]}" for i, j in np.ndindex(self.counts.shape)]

    def reasoning(self) -> Reasoning:
        totals = (format_cell(total, "integer") for total in (self.counts[0].sum(), self.counts[:, 0].sum(), self.n))
        return Reasoning(
            f"{self.column} and {self.row} are independent, so every row has the same proportions in the population",
            "they are related",
            "Each expected count is its row total × its column total / N. "
            f'For "{self.rows[0]}" and "{self.columns[0]}", that is ' + "{} × {} / {}".format(*totals),
            f"(rows − 1) × (columns − 1) = {len(self.rows) - 1} × {len(self.columns) - 1}",
            self.cell_names(),
        )
