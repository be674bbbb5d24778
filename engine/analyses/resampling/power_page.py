"""The options and the page that both power analyses share."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.analyses.phrases import limit_headings, limits_note, methods_of, sentences, write_up_of
from engine.arrays import Floats
from engine.design.terms import Term, term_label
from engine.errors import InputError
from engine.models.power import Study, Tally, Test, simulate
from engine.progress import Progress
from engine.results.blocks import (
    Axis,
    Block,
    Format,
    Notice,
    Panel,
    Plot,
    Result,
    Series,
    Table,
    Text,
    make_series,
    make_table,
)
from engine.results.formats import format_cell, interval_phrase
from engine.spec import Spec
from engine.stats.intervals import wilson

MOST_SIZES, MOST_STUDIES, LARGEST_SHARE = 40, 100_000, 10
ENOUGH_POWER = 0.8

Size = tuple[int, ...]


class Simulation(Spec, frozen=True):
    subjects: tuple[int, ...] = ()
    items: tuple[int, ...] = ()
    studies: int = 200  # of each size
    effect_share: float = 1.0  # the tested effect is multiplied by this
    false_positives: bool = False
    anova: bool = False
    test: Test = "lrt"
    alpha: float = 0.05
    seed: int = 1

    def grid(self, *counts: Sequence[int]) -> list[Size]:
        """Every combination of sizes, once these options have been checked."""
        if not 1 <= self.studies <= MOST_STUDIES or not 0 < self.alpha < 1 or self.seed < 0:
            raise InputError(
                f"A simulation takes 1 to {MOST_STUDIES:,} studies, an α between 0 and 1, and a seed from 0 up."
            )
        if not 0 <= self.effect_share <= LARGEST_SHARE:
            raise InputError(f"The effect can be multiplied by 0 to {LARGEST_SHARE}.")
        if not all(counts) or not all(2 <= count <= 10**9 for own in counts for count in own):
            raise InputError("Give sizes from 2 to 1,000,000,000.")
        if np.prod([len(set(own)) for own in counts]) > MOST_SIZES:
            raise InputError(f"At most {MOST_SIZES} combinations of sizes can be simulated at once.")
        return list(itertools.product(*(sorted(set(own)) for own in counts)))


def effect_table(labels: list[str], beta: Floats, share: float, note: str) -> Table:
    return make_table(
        "Effect simulated",
        {"Term": "text", "Given": "number", "Simulated": "number"},
        ((label, value, value * share) for label, value in zip(labels, beta, strict=True)),
        note=note,
        guide="Power holds for this size of effect only. Plan for the smallest effect that would matter.",
    )


def size_phrase(units: Sequence[str], size: Size) -> str:
    return " and ".join(f"{count:,} {unit}" for unit, count in zip(units, size, strict=True))


@dataclass(frozen=True)
class PowerPage:
    options: Simulation
    term: Term
    units: Sequence[str]  # plurals, such as "subjects"
    sizes: list[Size]
    studies: list[Study]

    def run(self, source: str, analysis: str, truth: Table, progress: Progress, left_out: str = "") -> Result:
        """`source` completes "simulated from", and `analysis` completes "analysed by"."""
        options, n = self.options, len(self.sizes)
        shares = {"Power": options.effect_share} if options.effect_share else {}
        if options.false_positives or not shares:
            shares["False positives"] = 0.0
        scaled = [study.scaled(share) for share in shares.values() for study in self.studies]
        tallies = simulate(scaled, options.test, options.alpha, options.studies, options.seed, progress)
        rates = {title: tallies[index * n : (index + 1) * n] for index, title in enumerate(shares)}
        findings = [self._finding(title, own) for title, own in rates.items()]
        blocks: list[Block] = [Text(sentence, "finding") for sentence in findings]
        if penalised := sum(tally.n_penalised for tally in tallies):
            blocks.append(
                Notice(f"{penalised:,} of the {len(tallies) * options.studies:,} studies needed a penalised fit.")
            )
        blocks += [*(self._table(title, own) for title, own in rates.items()), truth]
        varying = [axis for axis in range(len(self.units)) if len({size[axis] for size in self.sizes}) > 1]
        blocks += [self._plot(title, own, axis) for axis in varying or [0] for title, own in rates.items()]
        test = "likelihood-ratio" if options.test == "lrt" else "Wald"
        scale = f", with the effect multiplied by {options.effect_share:g}" * (options.effect_share != 1)
        how = (
            f"We simulated {options.studies:,} studies of each size from {source}{scale} (seed {options.seed}). "
            f"Each was analysed by {analysis}, with a Type III {test} test of {term_label(self.term)} at "
            f"α = {options.alpha:g}."
        )
        title = f"{next(iter(rates))} for {term_label(self.term)}"
        return Result(title, sentences(how, left_out), tuple(blocks), methods_of(left_out, how), write_up_of(*findings))

    def _rate(self, tally: Tally, method: int = 0) -> tuple[float, float, float]:
        lower, upper = wilson(float(tally.significant[method]), tally.n_studies)
        return float(tally.significant[method] / tally.n_studies), float(lower), float(upper)

    def _finding(self, title: str, tallies: list[Tally]) -> str:
        def phrase(index: int) -> str:
            rate, lower, upper = self._rate(tallies[index])
            percent = format_cell(rate, "percent")
            return (
                f"{percent} with {size_phrase(self.units, self.sizes[index])} (Monte "
                f"Carlo {interval_phrase(lower, upper, 'percent')})"
            )

        name, indices = term_label(self.term), range(len(tallies))
        highest = max(indices, key=lambda index: tallies[index].significant[0])
        if title != "Power":
            return f"With no true effect of {name}, the model's false-positive rate was at most {phrase(highest)}."
        if enough := [index for index in indices if self._rate(tallies[index])[0] >= ENOUGH_POWER]:
            smallest = min(enough, key=lambda index: np.prod(self.sizes[index]))
            return f"Power for {name} was {phrase(smallest)}, the smallest size tried that reached 80%."
        return f"Power for {name} reached 80% at none of the sizes tried. It was at most {phrase(highest)}."

    def _table(self, title: str, tallies: list[Tally]) -> Table:
        headings: dict[str, Format] = {"Method": "text", "Size": "text", title: "percent"}
        return make_table(
            title,
            {**headings, **limit_headings("percent"), "Failed": "integer"},
            (
                (
                    name * (index == 0),
                    " × ".join(f"{count:,}" for count in size),
                    *self._rate(tally, method),
                    tally.failed[method],
                )
                for method, name in enumerate(self.studies[0].method_names)
                for index, (size, tally) in enumerate(zip(self.sizes, tallies, strict=True))
            ),
            note=f"Size is {' × '.join(self.units)}. {limits_note('Monte Carlo')} A failed fit finds nothing.",
            guide="The share of simulated studies whose test was significant. With no true effect in log-odds, a "
            "sound test stays near α. More studies narrow the intervals.",
        )

    def _plot(self, title: str, tallies: list[Tally], axis: int) -> Plot:
        """With ANOVA, colours are methods and panels the other size; without, colours are the other size."""
        names = self.studies[0].method_names
        methods = [
            index
            for index, name in enumerate(names)
            if index == 0 or name.endswith("F1 and F2" if len(names) > 3 else "F1")
        ]
        others = [unit for index, unit in enumerate(self.units) if index != axis]
        lines: dict[Size, list[int]] = {}
        for index, size in enumerate(self.sizes):
            lines.setdefault(size[:axis] + size[axis + 1 :], []).append(index)
        panels: dict[str, list[Series]] = {}
        for line, (rest, indices) in enumerate(lines.items()):
            x, heading = [self.sizes[index][axis] for index in indices], size_phrase(others, rest)
            for place, method in enumerate(methods):
                y, lower, upper = np.array([self._rate(tallies[index], method) for index in indices]).T
                name, colour, panel = (
                    (names[method].split(",")[0], place, heading) if len(methods) > 1 else (heading, line, "")
                )
                points = make_series("points", x, y, lower=lower, upper=upper, name=name, colour=colour)
                panels.setdefault(panel, []).extend([make_series("line", x, y, colour=colour), points])
        guide, limits = (ENOUGH_POWER, (0.0, 1.0)) if title == "Power" else (self.options.alpha, None)
        return Plot(
            f"{title} by {self.units[axis]}",
            Axis(f"Number of {self.units[axis]}"),
            Axis(title, limits=limits),
            tuple(Panel(tuple(series), heading, y_guides=(guide,)) for heading, series in panels.items()),
            caption="With Monte Carlo 95% CI."
            + " ANOVA must be significant by subjects and by items." * (len(names) > 3),
        )
