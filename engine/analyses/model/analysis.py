"""The model analysis: its options, and the order of its page."""

from typing import Annotated, ClassVar, Self

import pandas as pd
from msgspec import Meta

from engine.analyses.base import Analysis
from engine.analyses.model.check_notices import check_notices
from engine.analyses.model.crude import crude_block
from engine.analyses.model.effect_sizes import EffectSizes
from engine.analyses.model.extras import Extras, extra_blocks
from engine.analyses.model.findings import findings
from engine.analyses.model.proportional_odds import proportional_odds_blocks
from engine.analyses.model.random_blocks import RandomOutput, random_plots, random_tables
from engine.analyses.model.reporting import methods, write_up
from engine.analyses.model.tables import coding_tables, coefficient_table, global_table, term_table
from engine.analyses.model.vocabulary import subtitle, tests_name, title
from engine.data.simulated import simulated_trials
from engine.design.terms import Formula, variables_of
from engine.models.fitted import fit_model, fitting
from engine.models.profile import with_intervals
from engine.models.spec import ModelSpec
from engine.models.term_tests import (
    Statistic,
    TestType,
    global_tests,
    linearity_tests,
    term_tests,
    usable,
    whole_model_test,
)
from engine.progress import Progress
from engine.results.blocks import Block, Result, Text
from engine.spec import Spec


class ModelBased(Analysis, frozen=True):
    """Base of the analyses that start from a model. The model carries over from one of them to the next."""

    takes_matched_sets: ClassVar[bool] = False

    model: ModelSpec = ModelSpec()

    def still_needed(self) -> str:
        if self.model.formula.strata and not self.takes_matched_sets:
            return "This analysis cannot use matched sets. Take strata(...) out of the formula."
        return "" if self.model.formula.outcome else "Choose an outcome."

    def is_quick(self, rows: int) -> bool:
        return False

    def following(self, other: Analysis) -> Self:
        return self.but(model=other.model) if isinstance(other, ModelBased) and type(other) is not type(self) else self


class Inference(Spec, frozen=True):
    """Which tests and further tables the page has."""

    test_type: Annotated[TestType, Meta(description="of the tests of terms")] = "II"
    statistic: Annotated[Statistic, Meta(description="of the tests of terms")] = "lr"
    global_tests: Annotated[bool, Meta(description="likelihood-ratio, Wald and score tests of the whole model")] = False
    crude: Annotated[bool, Meta(description="crude beside adjusted estimates")] = False
    coding_matrices: Annotated[bool, Meta(description="show how each factor is coded")] = False


class ModelAnalysis(ModelBased, frozen=True, tag="model"):
    title = "Regression or mixed model"
    order = 200
    help_page = "models"
    command = "fit"
    arguments = ("formula",)
    takes_matched_sets = True

    random_output: RandomOutput = RandomOutput()
    extras: Extras = Extras()
    inference: Inference = Inference()

    def is_quick(self, rows: int) -> bool:
        return not self.model.formula.random and rows <= 100_000

    def label(self) -> str:
        formula = self.model.formula
        predictors = ", ".join(dict.fromkeys(variable.column for variable in variables_of(formula.terms)))
        return f"{formula.outcome} by {predictors}" if formula.outcome and predictors else formula.outcome or self.title

    @fitting()
    def run(self, data: pd.DataFrame, progress: Progress) -> Result:
        fit = with_intervals(fit_model(data, self.model, progress), progress)
        wanted = self.inference
        statistic = usable(fit, wanted.statistic)
        tests = term_tests(fit, wanted.test_type, statistic, progress)
        linearity = linearity_tests(fit, statistic, progress)
        whole = global_tests(fit, progress) if tests and (wanted.global_tests or fit.is_linear) else {}
        parallel_notices, parallel_tables = proportional_odds_blocks(fit, progress)
        sizes = EffectSizes(fit, progress)

        blocks: list[Block] = [*findings(sizes, tests, linearity, statistic), *fit.notices, *parallel_notices]
        blocks += check_notices(fit, progress)
        blocks.append(coefficient_table(fit))
        if wanted.crude:
            blocks.append(crude_block(data, fit, progress))
        if tests:
            blocks.append(term_table(fit, tests, linearity, wanted.test_type, statistic))
        if whole:
            blocks.append(global_table(fit, whole))
        blocks += [*parallel_tables, *random_tables(fit, self.random_output, progress)]
        blocks += [*extra_blocks(fit, self.extras, progress), *random_plots(fit, self.random_output)]
        blocks += coding_tables(fit) if wanted.coding_matrices else []
        blocks.append(Text(str(self.model.formula), "code"))

        overall = next(iter(whole.values()), None)
        if overall is None and len(tests) > 1 and not fit.is_mixed:
            overall = whole_model_test(fit, statistic, progress)
        tests_used = tests_name(fit, wanted.test_type, statistic)
        paragraphs = methods(fit, tests_used), write_up(sizes, tests, tests_used, overall)
        return Result(title(fit), subtitle(fit), tuple(blocks), *paragraphs)

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        formula = Formula.parse("correct ~ clause * phrase + (1 + clause | subject) + (1 | item)")
        return simulated_trials(), cls(ModelSpec(formula))
