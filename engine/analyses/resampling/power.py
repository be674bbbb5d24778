"""Power and false positives, with a fitted model as the truth."""

import math
from typing import Self

import pandas as pd

from engine.analyses.model.analysis import ModelBased
from engine.analyses.model.vocabulary import model_name, modelled
from engine.analyses.resampling.power_page import PowerPage, Simulation, effect_table, size_phrase
from engine.data.simulated import simulated_trials
from engine.design.terms import Formula, Term
from engine.errors import InputError
from engine.models.fitted import fit_model, fitting
from engine.models.power import Pilot, check_size
from engine.models.spec import ModelSpec
from engine.progress import Progress
from engine.results.blocks import Result
from engine.spec import Column
from engine.stats.simulation import lies_within

USUAL_MULTIPLES = (0.5, 1, 1.5, 2, 3)  # of the present number of subjects


class PowerAnalysis(ModelBased, frozen=True, tag="power"):
    title = "Power from a model"
    order = 330
    help_page = "resampling"

    term: Term = ()  # by default the last
    subject: Column = ""  # the grouping factor whose sizes are `simulation.subjects`; by default the first
    simulation: Simulation = Simulation()

    def still_needed(self) -> str:
        return super().still_needed() or ("" if self.model.formula.terms else "Add a predictor.")

    def label(self) -> str:
        return f"Power for {self.model.formula.outcome}" if self.model.formula.outcome else self.title

    @property
    def tested(self) -> Term:
        terms = self.model.formula.terms
        return next((term for term in terms if set(term) == set(self.term)), terms[-1] if terms else ())

    @property
    def groups(self) -> list[str]:
        """The subjects and then the items, where the model has them."""
        names = {frozenset(term.group): term.group_name for term in reversed(self.model.formula.random)}
        ordered = dict.fromkeys(names[frozenset(term.group)] for term in self.model.formula.random)
        return sorted(ordered, key=lambda name: name != self.subject)[:2]

    @fitting()
    def run(self, data: pd.DataFrame, progress: Progress) -> Result:
        if self.model.cluster:
            raise InputError(
                f'Simulation would ignore the clusters of "{self.model.cluster}". Make them a grouping factor.'
            )
        options, fit = self.simulation, fit_model(data, self.model, progress)
        if not fit.converged:
            raise InputError(
                "The model did not converge, so it cannot be simulated. Use the safe default for estimation."
            )
        indices = [[grouping.name for grouping in fit.model.groupings].index(name) for name in self.groups]
        codes = [fit.model.problem.random[index].groups for index in indices]
        if len(codes) == 2 and (lies_within(codes[0], codes[1]) or lies_within(codes[1], codes[0])):
            if options.items:
                raise InputError(f"{' and '.join(self.groups)} are nested, so only one can vary. Clear the items.")
            indices.pop()
        present = [fit.model.problem.random[index].n_groups for index in indices] or [fit.n_obs]
        units = [f"levels of {name}" for name in self.groups[: len(indices)]] or ["observations"]
        subjects = options.subjects or [max(2, round(present[0] * multiple)) for multiple in USUAL_MULTIPLES]
        sizes = options.grid(subjects, *(options.items or [count] for count in present[1:]))
        if indices or (fit.family.counts == 1).all():
            check_size(len(fit.model.problem.x) * sum(map(math.prod, sizes)) / math.prod(present))
        pilot, studies = Pilot(data, fit, self.tested, options.anova), []
        for size in sizes:
            progress.check()
            studies.append(pilot.study(dict(zip(indices or [0], size, strict=True)), size_phrase(units, size)))
        labels = [f"{level}: {label}" for level in fit.model.outcome.levels[1:] for label in pilot.labels]
        note = "With centred predictors. An effect estimated from a small study is often too large."
        truth = effect_table(
            labels if fit.family.width > 1 else pilot.labels,
            pilot.estimate.beta[pilot.columns],
            options.effect_share,
            note,
        )
        source = (
            f"the {model_name(fit)} {self.model.formula} of {modelled(fit)}, as fitted to {fit.n_obs:,} observations"
        )
        page = PowerPage(options, self.tested, units, sizes, studies)
        return page.run(source, "the same model", truth, progress, fit.model.frame.left_out())

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        model = ModelSpec(Formula.parse("correct ~ clause + (1 | subject) + (1 | item)"))
        return simulated_trials(), cls(model, simulation=Simulation((12, 24), studies=10))
