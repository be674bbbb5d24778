"""The test on which a conclusion about counts rests: chi-square, or an exact one."""

from dataclasses import dataclass

from engine.analyses.phrases import evidence, significance
from engine.analyses.tables.base import Basis, wants_exact
from engine.results.blocks import Block, Notice
from engine.results.formats import counted, format_cell, p_phrase
from engine.stats.inference import ALPHA, ChiSquareTest
from engine.stats.tables.chi_square import Discrepancy
from engine.stats.tables.exact import ExactTest


@dataclass(frozen=True)
class Verdict:
    """The test on which a conclusion rests."""

    name: str  # such as "Pearson's chi-square test"
    p: float
    support: str  # such as "X² = 4.81, df = 1, p = .028"
    apa: str
    is_exact: bool = False

    @property
    def is_clear(self) -> bool:
        return self.p < ALPHA

    def conclusion(self, claim: str, otherwise: str) -> str:
        """`otherwise` is the null hypothesis, which a large p-value does not establish."""
        caution = "" if self.is_clear else f" That does not show that {otherwise}."
        return evidence(claim, self.p, self.support) + caution

    def report(self, subject: str) -> str:
        return f"{subject} was {significance(self.p)}, {self.apa}."


@dataclass(frozen=True)
class Part:
    """A share of a result."""

    verdict: Verdict
    findings: list[str]
    notices: list[Notice]
    blocks: list[Block]
    methods: str
    write_up: str


def by_chi_square(name: str, test: ChiSquareTest, n: float, symbol: str = "X²") -> Verdict:
    """X² is Pearson's sum over cells. APA style writes it χ², like any other statistic without a letter of its own."""
    value, p = format_cell(test.statistic, "statistic"), p_phrase(test.p)
    apa = f"{symbol.replace('X', 'χ')}({test.df}, N = {format_cell(n, 'integer')}) = {value}, {p}"
    return Verdict(name, test.p, f"{symbol} = {value}, df = {test.df}, {p}", apa)


def by_exact_test(name: str, test: ExactTest) -> Verdict:
    name = f"{name}, by Monte Carlo" if test.draws else name
    # A simulated p-value that no draw exceeded is only an upper bound.
    unreached = test.draws and test.p * test.draws < 1
    p = p_phrase(test.p).replace("=", "≤") if unreached else p_phrase(test.p)
    short = name.removeprefix("the ")
    return Verdict(name, test.p, f"{short}, {p}", f"{p} ({short})", is_exact=True)


def decide(basis: Basis, fit: Discrepancy, approximate: Verdict, exact: Verdict | None) -> tuple[Verdict, list[Notice]]:
    """The verdict that the options ask for, with what the reader must know about it."""
    small = (
        f"{fit.n_small:,} of {counted(fit.expected.size, 'expected count')} {'is' if fit.n_small == 1 else 'are'} "
        f"under 5 (the smallest is {format_cell(float(fit.expected.min()), 'ratio')}), so chi-square is unreliable"
    )
    if exact and wants_exact(basis, fit.is_sparse):
        return exact, [Notice(f"{small} and the conclusion rests on the exact test.")] * fit.is_sparse
    notices = [Notice(f"{small}. Treat its p-value with caution.", "warning")] * fit.is_sparse
    if wants_exact(basis, fit.is_sparse):
        notices.append(Notice("The counts are too large for the exact test, so the conclusion rests on chi-square."))
    return approximate, notices
