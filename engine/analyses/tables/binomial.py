"""The binomial test of one proportion."""

from typing import Literal, Self

import numpy as np
import pandas as pd

from engine.analyses.phrases import methods_of, write_up_of
from engine.analyses.tables.base import chosen_level
from engine.analyses.tables.blocks import estimates_table, share
from engine.analyses.tables.one_way import SMALLEST_PROPORTION, OneWay
from engine.analyses.tables.tabulation import forgotten_counts
from engine.analyses.tables.verdicts import by_exact_test
from engine.data.simulated import simulated_trials
from engine.errors import InputError
from engine.progress import Progress
from engine.results.blocks import Block, Result, Text, make_table
from engine.results.formats import interval_phrase
from engine.stats.intervals import clopper_pearson, wilson
from engine.stats.tables.exact import ExactTest, binomial_p

Alternative = Literal["two-sided", "less", "greater"]


class BinomialAnalysis(OneWay, frozen=True, tag="binomial_test"):
    title = "Binomial test"
    order = 120

    event: str = ""  # set against all other categories; by default the last
    proportion: float = 0.5
    alternative: Alternative = "two-sided"

    def label(self) -> str:
        return f"Share of {self.column}" if self.column else self.title

    def _event(self, data: pd.DataFrame, found: dict[str, float]) -> str:
        levels = [*self.unseen(data, found), *found]
        return levels[chosen_level(self.event, levels, -1, "event", self.column)]

    def event_in(self, data: pd.DataFrame) -> str:
        return self._event(data, self.tally(data)[1])

    def run(self, data: pd.DataFrame, progress: Progress) -> Result:
        progress.check()
        if not SMALLEST_PROPORTION < self.proportion < 1:
            raise InputError("The proportion to test must lie between 0 and 1.")
        tabulation, found = self.tally(data)
        event = self._event(data, found)
        k, n = found.get(event, 0.0), sum(found.values())
        if n > 2**53:
            raise InputError("The binomial test takes up to 9 × 10¹⁵ observations.")
        sides = {"two-sided": "differs from", "less": "is less than", "greater": "is greater than"}
        p = {side: binomial_p(k, n, self.proportion, side) for side in sides}
        name = f"the {'one-sided ' * (self.alternative != 'two-sided')}exact binomial test"
        verdict = by_exact_test(name, ExactTest(p[self.alternative]))
        what, null = f'the share with {self.column} = "{event}"', f"{100 * self.proportion:.4g}%"
        exact = clopper_pearson(k, n)
        size = f"The share was {share(k, n)}, exact {interval_phrase(*exact, 'percent')}."
        blocks: list[Block] = [
            Text(verdict.conclusion(f"{what} {sides[self.alternative]} {null}", f"it is {null}"), "finding"),
            Text(size, "finding"),
            *forgotten_counts(tabulation.table, self.counts),
            estimates_table(
                "Proportion",
                [
                    ("proportion", ("Exact (Clopper-Pearson)", k / n, *exact)),
                    ("proportion", ("Wilson", k / n, *map(float, wilson(k, n)))),
                ],
                note=f'"{event}" is set against all other values.' if len(found) > 2 else "",
                guide="The exact interval covers the true proportion at least 95% of the time. Wilson's is a little "
                "narrower, and covers it about 95% of the time.",
            ),
            make_table(
                "Tests",
                {"Alternative": "text", "Events": "integer", "N": "integer", "p": "p"},
                ((f"The share {words} {null}", k, n, p[side]) for side, words in sides.items()),
                guide="Use a one-sided test only if you chose its direction before seeing the data.",
            ),
            self.plot((event,), np.array([k]), np.array([self.proportion]), n),
        ]
        return Result(
            f"Binomial test of {self.column}",
            f"{tabulation.size} Tested with {name}.",
            tuple(blocks),
            methods_of(
                tabulation.left_out,
                f"We compared {what} with {null} by {name}, at the 5% level.",
                "It is given with a Clopper-Pearson 95% confidence interval.",
            ),
            write_up_of(verdict.report(f"The difference of {what} from {null}"), size),
        )

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        return simulated_trials(), cls(column="correct")
