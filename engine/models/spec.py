"""Everything that defines a model."""

from typing import Annotated, Literal

from msgspec import Meta

from engine.design.codings import Coding, Scheme
from engine.design.terms import Formula
from engine.results.blocks import Remedy
from engine.spec import Column, Spec

FamilyName = Literal["binomial", "poisson", "negative_binomial", "gaussian", "multinomial", "ordinal"]
LinkName = Literal["logit", "probit", "cloglog", "log", "identity"]

LINKS_OF: dict[FamilyName, tuple[LinkName, ...]] = {
    "binomial": ("logit", "probit", "cloglog"),
    "ordinal": ("logit", "probit", "cloglog"),
    "multinomial": ("logit",),
    "poisson": ("log",),
    "negative_binomial": ("log",),
    "gaussian": ("identity",),
}


class ModelSpec(Spec, frozen=True):
    formula: Annotated[Formula, Meta(description='in lme4 syntax, such as "y ~ a * b + (1 | subject)"')] = Formula()
    family: Annotated[FamilyName | None, Meta(description="by default, chosen from the outcome")] = None
    link: Annotated[LinkName | None, Meta(description="by default, the family's usual one")] = None
    counts: Annotated[Column, Meta(description="a column of frequencies")] = ""
    event: Annotated[str, Meta(description="the outcome level modelled as 1; by default the last")] = ""
    coding: Annotated[Scheme, Meta(description="of the factors")] = "treatment"
    codings: tuple[Coding, ...] = ()  # for single factors
    method: Annotated[
        Literal["auto", "ml", "penalized"], Meta(description="auto penalises only where maximum likelihood fails")
    ] = "auto"
    quadrature: Annotated[int | Literal["auto"], Meta(description="auto, or a number of points; 1 is Laplace")] = "auto"
    baseline: Annotated[str, Meta(description="of a multinomial outcome; by default its first level")] = ""
    weights: Annotated[Column, Meta(description="a column of precision weights, for a linear model")] = ""
    robust: Annotated[bool, Meta(description="sandwich standard errors")] = False
    cluster: Annotated[Column, Meta(description="a column of clusters, for cluster-robust standard errors")] = ""
    intervals: Annotated[
        Literal["auto", "wald", "profile"], Meta(description="auto profiles penalised fits without random effects")
    ] = "auto"
    complete_in: Annotated[
        tuple[Column, ...], Meta(description="further columns that a row must have, so that several models share rows")
    ] = ()

    @property
    def has_single_trials(self) -> bool:
        """Whether a row holds too little to show an effect of its own."""
        return not (self.counts or self.formula.is_aggregated or self.family == "poisson")

    def coding_of(self, column: str) -> Coding:
        return next((coding for coding in self.codings if coding.column == column), Coding(column, self.coding))

    def with_coding(self, coding: Coding) -> "ModelSpec":
        return self.but(codings=(*(other for other in self.codings if other.column != coding.column), coding))

    def as_remedy(self, label: str) -> Remedy:
        """A button that puts this model into any analysis with a `model` field."""
        return Remedy(label, {"model": self.to_json()})
