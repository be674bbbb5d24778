"""The model analysis: its options, and the order of its page."""

from typing import Self

import pandas as pd

from engine.analyses.base import Analysis
from engine.analyses.model.extras import Extras, check_notices, extra_blocks
from engine.analyses.model.findings import findings
from engine.analyses.model.random_blocks import RandomOutput, random_blocks
from engine.analyses.model.tables import coefficient_table, term_table
from engine.analyses.model.vocabulary import subtitle, title
from engine.data.simulated import simulated_trials
from engine.design.terms import Formula, variables_of
from engine.models.fitted import fit_model
from engine.models.spec import ModelSpec
from engine.models.term_tests import type2_tests
from engine.progress import Progress
from engine.results.blocks import Block, Result, Text


class ModelBased(Analysis, frozen=True):
    """Base of the analyses that start from a model. The model carries over from one of them to the next."""

    model: ModelSpec = ModelSpec()

    def still_needed(self) -> str:
        return "" if self.model.formula.outcome else "Choose an outcome."

    def is_quick(self, rows: int) -> bool:
        return False

    def following(self, other: Analysis) -> Self:
        return self.but(model=other.model) if isinstance(other, ModelBased) and type(other) is not type(self) else self


class ModelAnalysis(ModelBased, frozen=True, tag="model"):
    title = "Regression or mixed model"
    order = 200
    help_page = "models"
    command = "fit"
    arguments = ("formula",)

    random_output: RandomOutput = RandomOutput()
    extras: Extras = Extras()

    def is_quick(self, rows: int) -> bool:
        return not self.model.formula.random and rows <= 100_000

    def label(self) -> str:
        formula = self.model.formula
        predictors = ", ".join(dict.fromkeys(variable.column for variable in variables_of(formula.terms)))
        return (
            f"{formula.outcome} by {predictors}" if formula.outcome and predictors else formula.outcome or "New model"
        )

    def run(self, data: pd.DataFrame, progress: Progress) -> Result:
        fit = fit_model(data, self.model, progress)
        tests = type2_tests(fit, progress)
        blocks: list[Block] = [
            *findings(fit, tests),
            *fit.notices,
            *check_notices(fit, progress),
            coefficient_table(fit),
        ]
        if tests:
            blocks.append(term_table(fit, tests))
        blocks += random_blocks(fit, self.random_output, progress)
        blocks += [*extra_blocks(fit, self.extras, progress), Text(str(self.model.formula), "code")]
        return Result(title(fit), subtitle(fit), tuple(blocks))

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        formula = Formula.parse("correct ~ clause * phrase + (1 + clause | subject) + (1 | item)")
        return simulated_trials(), cls(ModelSpec(formula))
