"""Power and false positives of a study that is only planned."""

import math
from typing import Self

import pandas as pd

from engine.analyses.base import Analysis
from engine.analyses.resampling.power_page import PowerPage, Simulation, effect_table
from engine.design.terms import Term
from engine.models.centring import columns_of
from engine.models.power import check_size
from engine.models.study_plan import Plan, RandomPart
from engine.progress import Progress
from engine.results.blocks import Result


class PlanAnalysis(Analysis, frozen=True, tag="plan"):
    title = "Power of a planned study"
    order = 340
    help_page = "resampling"

    plan: Plan = Plan()
    term_index: int = -1  # in `plan.terms`; by default the last
    random_part: RandomPart = "true"
    simulation: Simulation = Simulation((16, 32, 48, 64), (24,))

    def is_quick(self, rows: int) -> bool:
        return False

    @property
    def tested(self) -> Term:
        terms = self.plan.terms
        return terms[self.term_index if 0 <= self.term_index < len(terms) else -1]

    def run(self, data: pd.DataFrame, progress: Progress) -> Result:
        plan, options = self.plan, self.simulation
        plan.check()
        sizes = options.grid(options.subjects, options.items)
        check_size(plan.meetings * sum(map(math.prod, sizes)))
        studies, formulas = [], []
        for subjects, items in sizes:
            progress.check()
            study, formula = plan.study(subjects, items, self.tested, self.random_part, options.anova)
            studies.append(study)
            formulas.append(str(formula))
        model, beta = plan.coefficients()
        columns = columns_of(model, self.tested)
        labels = [model.design.labels[column] for column in columns]
        truth = effect_table(labels, beta[columns], options.effect_share, "In log-odds, with centred predictors.")
        source = (
            f"a {' × '.join(map(str, plan.sizes))} design with the probabilities "
            f"{', '.join(f'{p:g}' for p in plan.probabilities)}, and SDs of intercepts and slopes of "
            f"{plan.by_subject.intercept:g} and {plan.by_subject.slope:g} by subject and "
            f"{plan.by_item.intercept:g} and {plan.by_item.slope:g} by item"
        )
        analysis = f"the logit model {' or '.join(dict.fromkeys(formulas))}"
        return PowerPage(options, self.tested, ("subjects", "items"), sizes, studies).run(
            source, analysis, truth, progress
        )

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        return Plan().one_study(16, 24, 1), cls(random_part="intercepts", simulation=Simulation((12, 24), (16,), 10))
