"""Cochran's Q: a yes-or-no measurement repeated on the same units."""

from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from engine.analyses.phrases import limit_headings, limits_note, methods_of, sentences, write_up_of
from engine.analyses.tables.base import CountsBased, chosen_level
from engine.analyses.tables.blocks import chi_square_row, exact_row, share, simulation_note, statistics_table
from engine.analyses.tables.paired import repeated_answers
from engine.analyses.tables.pairwise import HOLM_GUIDE, MOST_COMPARED
from engine.analyses.tables.plots import bar_plot, bars
from engine.analyses.tables.tabulation import categories, complete_rows
from engine.analyses.tables.verdicts import by_chi_square, by_exact_test
from engine.arrays import Floats
from engine.data.columns import as_factor
from engine.data.typed_table import MOST_LEVELS, ROW
from engine.design.frame import Frame
from engine.errors import InputError
from engine.progress import Progress
from engine.results.blocks import Axis, Block, Notice, Result, Table, Text, make_table
from engine.results.formats import counted, listed
from engine.spec import Column
from engine.stats.intervals import wilson
from engine.stats.multiplicity import adjusted_p
from engine.stats.tables.paired import cochran_q, exact_cochran_q, exact_mcnemar

FEWEST_VARYING_UNITS, FEWEST_VARYING_ANSWERS = 4, 24  # Tate and Brown's rule


class CochranAnalysis(CountsBased, frozen=True, tag="cochran_q"):
    title = "Repeated yes or no (Cochran's Q)"
    order = 140

    measures: tuple[Column, ...] = ()
    event: str = ""  # by default the last of two categories
    pairwise: bool = False

    def still_needed(self) -> str:
        return "" if len(self.measures) > 1 else "Tick two or more measurements."

    def label(self) -> str:
        return listed(self.measures, 4) or self.title

    def run(self, data: pd.DataFrame, progress: Progress) -> Result:
        progress.check()
        frame = complete_rows(data, list(self.measures), self.counts)
        event, events = self._events(data, frame)
        n, totals, k = float(frame.counts.sum()), frame.counts @ events, len(self.measures)
        test = cochran_q(events, frame.counts)
        verdict, rows = by_chi_square("Cochran's Q test", test, n, "Q"), [chi_square_row("Cochran's Q", test)]
        varies = np.ptp(events, axis=1) > 0
        varying, notices, note = frame.counts[varies].sum(), [], ""
        if varying < FEWEST_VARYING_UNITS or varying * k < FEWEST_VARYING_ANSWERS:
            exact = exact_cochran_q(events[varies], frame.counts[varies], progress)
            verdict, note = by_exact_test("Cochran's exact Q test", exact), simulation_note(exact)
            rows.append(exact_row("Exact test", exact))
            text = f"The answers of only {counted(varying, 'unit')} vary, so the conclusion rests on the exact test."
            notices.append(Notice(text))
        low, high = totals.argmin(), totals.argmax()
        ends = (f"{share(totals[end], n)} for {self.measures[end]}" for end in (low, high))
        extent = f"The share ranged from {' to '.join(ends)}."
        if low == high:
            extent = f"The share was {share(totals[0], n)} in each."
        names = listed(self.measures)
        blocks: list[Block] = [
            Text(verdict.conclusion(f'the share of "{event}" differs between {names}', "it is the same"), "finding"),
            Text(extent, "finding"),
            *notices,
            make_table(
                "Proportions",
                {"Measurement": "text", "Events": "integer", "Percent": "percent", **limit_headings("percent")},
                zip(self.measures, totals, totals / n, *wilson(totals, n), strict=True),
                note=f'{limits_note("Wilson")} The event is "{event}".',
                guide="The same units are behind every row, so overlapping intervals do not rule out a difference.",
            ),
            statistics_table(
                "Tests", rows, note, guide="The null hypothesis is that the event is equally likely each time."
            ),
            bar_plot(Axis("", self.measures), f'Percent "{event}"', [bars(totals, np.full(k, n))]),
        ]
        methods = f'We compared the share of "{event}" across {names} with {verdict.name}, at the 5% level.'
        if self.pairwise and k > MOST_COMPARED:
            blocks.append(Notice(f"Pairs are compared for up to {MOST_COMPARED} measurements."))
        elif self.pairwise:
            blocks.append(self._pairs(events, frame.counts))
            methods += " Pairs were compared with McNemar's exact test, adjusted by Holm's method."
        report = verdict.report(f'The difference in the share of "{event}" between {names}')
        return Result(
            f"Cochran's Q of {self.label()}",
            sentences(
                f"{counted(n, 'unit')}, each measured {k} times.", frame.left_out(), f"Tested with {verdict.name}."
            ),
            tuple(blocks),
            methods_of(frame.left_out(), methods),
            write_up_of(report, extent),
        )

    def event_in(self, data: pd.DataFrame) -> str:
        return self._events(data, complete_rows(data, list(self.measures), self.counts))[0]

    def _events(self, data: pd.DataFrame, frame: Frame) -> tuple[str, Floats]:
        factors = [categories(frame, name, MOST_LEVELS[ROW]) for name in self.measures]
        fullest = sorted(factors, key=lambda factor: -len(factor.levels))
        levels = list(dict.fromkeys(level for factor in fullest for level in factor.levels))
        if len(fullest[0].levels) == 1:  # no measurement varies, so none gives the order
            levels = list(as_factor(pd.Series(levels)).categories)
        if len(levels) == 1:
            raise InputError(f'Every measurement is always "{levels[0]}", so there is nothing to compare.')
        if len(levels) > 2 and not self.event:
            raise InputError(
                f"Cochran's Q needs the same two categories in every measurement, but there are {listed(levels)}. "
                "Choose the event to set against the rest."
            )
        event = levels[chosen_level(self.event, levels, -1, "event", self.measures[0])]
        return event, np.column_stack([(np.array(each.levels) == event)[each.codes] for each in factors]).astype(float)

    def _pairs(self, events: Floats, counts: Floats) -> Table:
        only = (events.T * counts) @ (1 - events)  # the event in one measurement and not in the other
        pairs = list(combinations(range(len(self.measures)), 2))
        p = [exact_mcnemar(only[i, j], only[j, i]) for i, j in pairs]
        return make_table(
            "Pairwise comparisons",
            {"Pair": "text", "Only the first": "integer", "Only the second": "integer", "p": "p", "Holm p": "p"},
            (
                (f"{self.measures[i]} vs {self.measures[j]}", only[i, j], only[j, i], raw, holm)
                for (i, j), raw, holm in zip(pairs, p, adjusted_p(p), strict=True)
            ),
            note="McNemar's exact test on the units that had the event in only one of the two.",
            guide=HOLM_GUIDE,
        )

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        return repeated_answers(), cls(measures=("first", "second", "third"), pairwise=True)
