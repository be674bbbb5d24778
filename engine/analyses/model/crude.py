"""Each predictor's effect on its own, beside its effect in the whole model."""

from typing import Any

import numpy as np
import pandas as pd

from engine.analyses.model.vocabulary import coefficient_labels, interval_name, scale_of
from engine.analyses.phrases import limit_headings, limits_note
from engine.design.terms import Term, contains, term_label
from engine.models.fitted import FittedModel, fit_model
from engine.models.profile import with_intervals
from engine.progress import Progress
from engine.results.blocks import Block, Format, Heading, Table, Text
from engine.results.formats import listed
from engine.stats.inference import exponentiated


def crude_block(data: pd.DataFrame, fit: FittedModel, progress: Progress) -> Block:
    spec, terms, ratio = fit.model.spec, fit.model.spec.formula.terms, scale_of(fit).ratio
    alone = [term for term in terms if len(term) == 1 and not any(contains(other, term) for other in terms)]
    estimable = [term for term in alone if fit.model.kept[fit.model.design.columns_of[term]].any()]
    if not estimable or not (spec.formula.intercept and fit.converged):
        reason = "a converged model with an intercept, and a predictor that is in no interaction"
        return Text(f"Crude and adjusted estimates need {reason}.", "note")
    shared = spec.but(
        family=None if spec.formula.strata else fit.family.name,
        complete_in=(*spec.complete_in, *spec.formula.columns()),
        method="penalized" if fit.penalised else spec.method,
        intervals="profile" if fit.profiled else "wald",
    )
    rows, penalised = [], []
    for done, term in enumerate(estimable):
        progress.report(f"Crude effect of {term_label(term)}", done / len(estimable))
        single = shared.but(formula=spec.formula.but(terms=(term,)))
        crude = with_intervals(fit_model(data, single, progress.quiet()), progress.quiet())
        penalised += [term_label(term)] * (crude.penalised != fit.penalised)
        for (label, *before), (_, *after) in zip(_rows(crude, term), _rows(fit, term), strict=True):
            rows.append((label, *before, *after))
    kind: Format = "ratio" if ratio else "number"
    each: list[tuple[str, Format]] = [*limit_headings(kind).items(), ("p", "p")]
    columns: list[tuple[str, Format]] = [("Term", "text"), ("Crude", kind), *each, ("Adjusted", kind), *each]
    note = f"{limits_note(interval_name(fit))} Each p is that of the coefficient. Both use the same rows."
    if len(alone) < len(terms):
        note += " Predictors in an interaction have no single adjusted effect, and are left out."
    if penalised:
        note += f" The crude fit was penalised for {listed(penalised)}."
    return Table(
        f"Crude and adjusted {(ratio or 'estimate').lower()}s",
        tuple(Heading(*column) for column in columns),
        tuple(rows),
        note=note,
        guide="The crude value comes from a model with that predictor alone, and the adjusted one from the whole "
        "model. A large difference suggests confounding, although odds ratios also move away from 1 whenever a strong "
        "predictor is added.",
    )


def _rows(fit: FittedModel, term: Term) -> list[list[Any]]:
    """For each of the term's coefficients: its label, estimate, limits and p."""
    design = fit.model.design
    names = [design.names[column] for column in design.columns_of[term]]
    own = fit.coefficients[fit.coefficients["term"].isin(names)]
    labels = coefficient_labels(own)
    values = own[["estimate", "lower", "upper"]].to_numpy()
    numbers = np.column_stack([exponentiated(values) if scale_of(fit).ratio else values, own["p"]])
    return [[label, *row] for label, row in zip(labels, numbers.tolist(), strict=True)]
