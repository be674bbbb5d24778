"""From a formula's random terms to the effects of each grouping factor."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from engine.arrays import Booleans
from engine.design.frame import Frame
from engine.design.matrices import Design, Encoder, Settings
from engine.design.terms import RandomTerm, Term, Variable
from engine.errors import InputError
from engine.stats.families import Family
from engine.stats.problem import RandomEffects
from engine.stats.whitening import independent_columns

MOST_EFFECTS = 32  # in one group

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Grouping:
    """All the random terms of one grouping factor."""

    terms: tuple[RandomTerm, ...]
    levels: tuple[str, ...]
    designs: tuple[Design, ...]
    kept: Booleans  # the designs' columns that are not aliased
    effects: RandomEffects

    @property
    def name(self) -> str:
        return self.terms[0].group_name

    @property
    def names(self) -> list[str]:
        return self._kept([name for design in self.designs for name in design.names])

    @property
    def labels(self) -> list[str]:
        return self._kept([label for design in self.designs for label in design.labels])

    @property
    def term_of_effect(self) -> list[Term]:
        return self._kept([term for design in self.designs for term, own in design.columns_of.items() for _ in own])

    def _kept(self, items: list[T]) -> list[T]:
        return [item for item, kept in zip(items, self.kept, strict=True) if kept]


def make_groupings(
    frame: Frame,
    random: tuple[RandomTerm, ...],
    encoders: Mapping[Variable, Encoder],
    settings: Settings,
    family: Family,
) -> tuple[Grouping, ...]:
    by_group: dict[frozenset[str], list[RandomTerm]] = {}
    for term in random:
        by_group.setdefault(frozenset(term.group), []).append(term)
    return tuple(_grouping(frame, tuple(terms), encoders, settings, family) for terms in by_group.values())


def _grouping(
    frame: Frame,
    terms: tuple[RandomTerm, ...],
    encoders: Mapping[Variable, Encoder],
    settings: Settings,
    family: Family,
) -> Grouping:
    name, factor = terms[0].group_name, frame.factor(*terms[0].group)
    n_groups = len(factor.levels)
    if n_groups == 1:
        raise InputError(f'The grouping factor "{name}" has only one level in the rows analysed. Remove it.')
    if n_groups == family.sizes.sum() and family.name != "poisson":
        raise InputError(
            f'Every level of "{name}" has a single observation, so its variance cannot be told from chance. '
            "A grouping factor is something with repeated observations, such as participant or item."
        )
    designs = tuple(Design(term.slopes, term.intercept, encoders) for term in terms)
    if (size := family.width * sum(len(design.names) for design in designs)) > MOST_EFFECTS:
        raise InputError(
            f'Each level of "{name}" has {size} random effects, and may have {MOST_EFFECTS}. Remove slopes.'
        )
    columns, kept = [], []
    sizes: list[int] = []
    for term, design in zip(terms, designs, strict=True):
        z = design.matrix(settings, len(factor.codes))
        own = independent_columns(z, family.sizes) if term.slopes else np.ones(1, dtype=bool)
        if not own.any():
            raise InputError(f"The slopes in {term} are zero in every row.")
        columns.append(z.T[own])
        kept.append(own)
        sizes += [int(own.sum())] if term.correlated else [1] * int(own.sum())
    effects = RandomEffects(factor.codes, n_groups, np.concatenate(columns).T, tuple(sizes))
    return Grouping(terms, factor.levels, designs, np.concatenate(kept), effects)
