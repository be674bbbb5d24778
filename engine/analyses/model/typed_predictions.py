"""Predictions for values that the user types."""

from typing import Any

from engine.analyses.model.prediction_tables import combinations, held_constant, prediction_tables, require_predictors
from engine.analyses.model.vocabulary import value_name
from engine.data.typed_numbers import typed_numbers
from engine.errors import InputError
from engine.models.fitted import FittedModel
from engine.models.grids import make_grid
from engine.models.marginal import factor_encoder, predictor_columns, typical_values
from engine.results.blocks import Block, Notice
from engine.spec import Column, Spec

LARGEST_VALUE = 1e30


class Typed(Spec, frozen=True):
    column: Column
    values: tuple[str, ...] = ()  # levels, or numbers as typed; none means each level


class TypedValues(Spec, frozen=True):
    """Every combination of the values is predicted."""

    typed: tuple[Typed, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "TypedValues":
        """Such as "age=50|60; sex", where a name alone stands for each of its levels."""
        parts = (part.partition("=") for part in text.split(";") if part.strip())
        return cls(
            tuple(
                Typed(name.strip(), tuple(v.strip() for v in rest.split("|") if v.strip())) for name, _, rest in parts
            )
        )

    def of(self, column: str) -> tuple[str, ...] | None:
        return next((one.values for one in self.typed if one.column == column), None)

    def with_values(self, column: str, values: tuple[str, ...] | None) -> "TypedValues":
        """None stops setting the column."""
        chosen = {one.column: one.values for one in self.typed} | {column: values}
        return TypedValues(tuple(Typed(name, given) for name, given in chosen.items() if given is not None))


def _numbers(column: str, texts: tuple[str, ...]) -> tuple[float, ...]:
    numbers = typed_numbers(" ".join(texts))
    if not numbers or max(map(abs, numbers)) > LARGEST_VALUE:
        raise InputError(f'Type numbers below 10³⁰ for "{column}", with spaces between them.')
    return numbers


def typed_prediction_blocks(fit: FittedModel, wanted: TypedValues) -> list[Block]:
    offsets = [variable.column for variable in fit.model.spec.formula.offsets]
    require_predictors((one.column for one in wanted.typed), [*predictor_columns(fit), *offsets])
    values: dict[str, Any] = {}
    blocks: list[Block] = []
    for column, texts in ((one.column, one.values) for one in wanted.typed):
        if not texts or factor_encoder(fit, column):
            values[column] = texts or typical_values(fit, column)
            continue
        values[column], seen = _numbers(column, texts), fit.model.frame.numbers(column)
        if column not in offsets and (min(values[column]) < seen.min() or max(values[column]) > seen.max()):
            span = f"{value_name(seen.min())} to {value_name(seen.max())}"
            text = f"In the data {column} runs from {span}. A prediction outside that range is an extrapolation."
            blocks.append(Notice(text, "warning"))
    cells = combinations(values)
    note = held_constant(fit, cells, "observed")
    return [*blocks, *prediction_tables(fit, "Predictions", cells, make_grid(fit, cells, "observed"), note)]
