"""Whether an ordinal model's slopes are the same at every cut."""

from engine.analyses.model.tables import tests_table
from engine.models.fitted import FittedModel
from engine.models.term_tests import parallel_slopes_test
from engine.progress import Progress
from engine.results.blocks import Block, Notice, Text
from engine.results.formats import p_phrase
from engine.stats.inference import ALPHA


def proportional_odds_blocks(fit: FittedModel, progress: Progress) -> tuple[list[Notice], list[Block]]:
    """A notice if the assumption is in doubt, and the test."""
    if fit.family.name != "ordinal" or fit.is_mixed or not fit.family.n_extra or len(fit.estimate.beta) < 2:
        return [], []
    name = "proportional odds" if fit.family.link_name == "logit" else "parallel slopes"
    test = parallel_slopes_test(fit, progress)
    if test is None:
        return [], [Text(f"There is no test of {name}: a model with separate slopes is too large or unstable.", "note")]
    table = tests_table(
        f"Test of {name}",
        "Test",
        {"Likelihood-ratio": test},
        note="It takes the observations to be independent." if fit.model.spec.cluster else "",
        guide="An ordinal model gives each predictor one effect, wherever the categories are cut into low and high. "
        "This sets it against a model with a separate effect at each cut. A small p is evidence that they differ.",
    )
    if test.p >= ALPHA:
        return [], [table]
    spec = fit.model.spec
    notice = Notice(
        f"The effects seem to differ between the cuts of {fit.model.outcome.name} "
        f"(test of {name}, {p_phrase(test.p)}), so each estimate is an average. "
        "In a large sample even small differences show.",
        "warning",
        ()
        if spec.formula.offsets
        else (spec.but(family="multinomial", link=None).as_remedy("Fit a multinomial model"),),
    )
    return [notice], [table]
