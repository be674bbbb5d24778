"""Power and false positives: simulate many studies of a known truth, and analyse each one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from engine.arrays import Floats, Integers
from engine.design.terms import Term, term_label
from engine.errors import InputError
from engine.models.centring import centred, columns_of
from engine.models.factorial import Experiment
from engine.models.fitted import FittedModel
from engine.models.setup import set_up
from engine.parallel import run_replicates
from engine.progress import Progress
from engine.stats.anova import SCALES, Cells, Effect, proportion_tests
from engine.stats.families import Binomial
from engine.stats.problem import Problem
from engine.stats.refitting import Refitter, compare_with, wald_test
from engine.stats.simulation import Truth, repeat_clusters, with_frequencies
from engine.stats.whitening import independent_columns

MOST_ROWS = 2_000_000  # in the studies of all sizes together

Test = Literal["lrt", "wald"]


@dataclass(frozen=True, eq=False)
class Study:
    """One size of study. The fixed effects are centred, so that dropping a term's columns is a Type III test."""

    truth: Truth
    analysis: Refitter
    columns: list[int]  # of beta, for the term tested
    units: tuple[Cells, ...] = ()  # for ANOVA, by subjects and perhaps by items
    effect: Effect = ()

    def scaled(self, share: float) -> "Study":
        """With the term's effect multiplied by `share`."""
        beta = self.truth.beta.copy()
        beta[self.columns] *= share
        return replace(self, truth=replace(self.truth, beta=beta))

    def run(self, test: Test, rng: np.random.Generator, progress: Progress) -> tuple[list[float], bool]:
        """The p of each of `method_names`, NaN where it failed, and whether the model needed the penalty."""
        problem = self.truth.draw(rng).on(self.analysis.problem)
        solution = self.analysis.solve(problem, progress, standard_errors=test == "wald")
        result = None
        if solution and test == "wald":
            result = wald_test(solution.estimate, self.columns)
        elif solution:
            null = replace(problem, x=np.delete(problem.x, [c for c in self.columns if c < problem.x.shape[1]], axis=1))
            result = compare_with(problem, solution, null, progress, self.analysis.structure(problem))
        p = [result.p if result else math.nan]
        if self.units:
            assert isinstance(problem.family, Binomial)
            for scale in SCALES:
                tests = proportion_tests(self.units, problem.family.successes, problem.family.sizes, self.effect, scale)
                own = [each.p for each in tests]
                p += [own[0], float(np.max(own[:2])), own[2]] if len(own) > 1 else own
        return p, bool(solution and solution.estimator.penalised)

    @property
    def method_names(self) -> list[str]:
        family = self.analysis.problem.family
        kind = "logit" if family.name == "binomial" and family.link_name == "logit" else "model"
        criteria = ["F1", "F1 and F2", "min F′"][: 2 * len(self.units) - 1] if self.units else []
        anovas = [f"{name}, {criterion}" for name in SCALES.values() for criterion in criteria]
        return [f"{'Mixed' if self.analysis.problem.random else 'Ordinary'} {kind}", *anovas]


@dataclass(frozen=True, eq=False)
class Tally:
    """Of the simulated studies of one size, for each method. A failed analysis finds nothing."""

    n_studies: int
    significant: Integers
    failed: Integers
    n_penalised: int


@dataclass(frozen=True, eq=False)
class _Simulation:
    studies: Sequence[Study]
    test: Test

    def __call__(self, index: int, rng: np.random.Generator, progress: Progress) -> tuple[list[float], bool]:
        return self.studies[index % len(self.studies)].run(self.test, rng, progress)


def simulate(
    studies: Sequence[Study], test: Test, alpha: float, count: int, seed: int, progress: Progress
) -> list[Tally]:
    """`count` of each study. They are dealt in turn, so that progress is even."""
    results = run_replicates(_Simulation(studies, test), count * len(studies), seed, progress, "Simulating studies")
    tallies = []
    for index in range(len(studies)):
        p, penalised = map(np.array, zip(*results[index :: len(studies)], strict=True))
        tallies.append(Tally(count, (p < alpha).sum(axis=0), np.isnan(p).sum(axis=0), int(penalised.sum())))
    return tallies


def check_size(n_rows: float) -> None:
    if n_rows > MOST_ROWS:
        raise InputError(
            f"These sizes of study have {n_rows:,.0f} rows together, and may have {MOST_ROWS:,}. Ask for fewer."
        )


def anova_units(
    groups: Sequence[Integers], codes: Sequence[Integers], sizes: Sequence[int], size: str
) -> tuple[Cells, ...]:
    units = tuple(Cells(own, codes, sizes) for own in groups)
    if not units or not all(cells.testable for cells in units):
        raise InputError(
            f"With {size}, too few subjects or items meet every condition for ANOVA. Use larger sizes, or "
            "leave ANOVA out."
        )
    return units


def evenly(weights: Floats, order: Integers, count: int) -> Integers:
    """How often to take each thing so as to have `count`, by equal steps through the things in `order`."""
    edges = np.r_[0, np.cumsum(weights[order])] / weights.sum()
    times = np.empty(len(order), dtype=np.int64)
    times[order] = np.diff(np.floor(edges * count + 0.5))
    return times


def _design_order(problem: Problem, groups: Integers, others: Sequence[Integers]) -> Integers:
    """Groups sorted by their between-group predictors and then by their list, so that even steps keep the balance."""
    first = np.unique(groups, return_index=True)[1]
    between = [column[first] for column in problem.x.T if (column == column[first][groups]).all()]
    conditions = np.unique(problem.x, axis=0, return_inverse=True)[1].ravel()
    lists = [np.bincount(groups, np.sin(1.0 + conditions * (other.max() + 1) + other)).round(6) for other in others]
    return np.lexsort([*lists, *between, np.zeros(len(first))])


class Pilot:
    """A fitted model as the truth, and its design as the pattern for studies of other sizes."""

    def __init__(self, data: pd.DataFrame, fit: FittedModel, term: Term, with_anova: bool) -> None:
        self.fit, old = fit, fit.model
        spec = centred(old, old.spec.formula.but(random=()))
        model = set_up(data, spec.but(complete_in=old.spec.columns()))
        self.problem = replace(old.problem, x=model.problem.x)
        eta = fit.estimate.beta.reshape(fit.family.width, -1) @ old.problem.x.T
        self.estimate = replace(fit.estimate, beta=np.linalg.lstsq(self.problem.x, eta.T)[0].T.ravel())
        own = spec.formula.terms[old.spec.formula.terms.index(term)]
        self.columns = columns_of(model, own)
        if not self.columns:
            raise InputError(f"The other terms already determine {term_label(term)}, so it cannot be tested.")
        self.labels = [model.design.labels[column] for column in model.design.columns_of[own] if model.kept[column]]
        self.experiment = Experiment(old) if with_anova else None
        self.effect = self.experiment.effect(term) if self.experiment else ()

    def study(self, sizes: dict[int, int], description: str) -> Study:
        """`sizes` gives the number of levels for grouping factors by their index; in an ordinary model, the N."""
        old = self.problem
        if old.random:
            repeats = []
            for index, count in sizes.items():
                own = old.random[index]
                order = _design_order(old, own.groups, [other.groups for other in old.random if other is not own])
                repeats.append((own.groups, evenly(np.ones(own.n_groups), order, count)))
            problem, rows = repeat_clusters(old, repeats)
        else:
            problem, rows = with_frequencies(old, evenly(old.family.counts, np.lexsort(old.x.T[::-1]), sizes[0]))
        if not len(rows) or not independent_columns(problem.x, problem.family.sizes).all():
            raise InputError(f"With {description}, some of the model's effects cannot be estimated. Use larger sizes.")
        units: tuple[Cells, ...] = ()
        if self.experiment:
            groups = [problem.random[index].groups for index in sizes if problem.random]
            units = anova_units(
                groups, [codes[rows] for codes in self.experiment.codes], self.experiment.sizes, description
            )
        analysis = Refitter(problem, self.fit.model.spec.method, self.fit.solution.estimator.points, self.estimate)
        return Study(Truth.of(problem, self.estimate), analysis, self.columns, units, self.effect)
