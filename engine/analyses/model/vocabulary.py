"""What a model and its scales are called."""

from dataclasses import dataclass

from engine.models.fitted import FittedModel
from engine.results.formats import counted, listed


@dataclass(frozen=True)
class Scale:
    link: str  # the name of eta
    response: str  # and of the mean
    ratio: str = ""  # of exp(coefficient), where that means something
    quantity: str = ""  # what the ratio is a ratio of


def scale_of(fit: FittedModel) -> Scale:
    return {
        "logit": Scale("Log-odds", "Probability", "Odds ratio", "odds"),
        "probit": Scale("Probit", "Probability"),
        "cloglog": Scale("Complementary log-log", "Probability"),
        "log": Scale("Log of the mean", "Mean", "Rate ratio", "rate"),
        "identity": Scale("Mean", "Mean"),
    }[fit.family.link_name]


def model_name(fit: FittedModel) -> str:
    """Such as "penalised mixed logit model"."""
    family, link = fit.family.name, fit.family.link_name
    kind = {
        "binomial": link if fit.is_mixed or link != "logit" else "logistic",
        "ordinal": f"ordinal {link}",
        "multinomial": "multinomial logit",
        "poisson": "Poisson",
        "negative_binomial": "negative binomial",
        "gaussian": "linear",
    }[family]
    return ("penalised " if fit.penalised else "") + (f"mixed {kind} model" if fit.is_mixed else f"{kind} regression")


def modelled(fit: FittedModel) -> str:
    outcome = fit.model.outcome
    return outcome.event if fit.family.name == "binomial" else outcome.name


def title(fit: FittedModel) -> str:
    name = model_name(fit)
    return f"{name[0].upper()}{name[1:]} of {modelled(fit)}"


def method_name(fit: FittedModel) -> str:
    method = "penalised likelihood" if fit.penalised else "maximum likelihood"
    points = fit.solution.estimator.points
    if not fit.is_mixed or fit.family.name == "gaussian":
        return method
    return f"{method} ({f'adaptive quadrature, {points} points' if points > 1 else 'Laplace approximation'})"


def subtitle(fit: FittedModel) -> str:
    model, levels = fit.model, fit.model.outcome.levels
    sizes = [counted(fit.n_obs, "observation")]
    if model.spec.formula.is_aggregated:
        sizes.append(counted(fit.family.sizes.sum(), "trial"))
    sizes += [f"{len(grouping.levels):,} levels of {grouping.name}" for grouping in model.groupings]
    against = ""
    if fit.family.name == "ordinal":
        against = f"Order: {' < '.join(levels)}."
    elif levels:
        against = f'Baseline: "{levels[0]}".'
    return " ".join(
        filter(None, [f"{listed(sizes)}.", model.frame.left_out(), against, f"Fitted by {method_name(fit)}."])
    )
