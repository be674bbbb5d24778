"""All that is done to a raw table. It is saved with the project and replayed on new files."""

from collections.abc import Mapping
from typing import Any

from engine.data.steps import step_from_json
from engine.data.steps.base import Step
from engine.data.variables import Settings
from engine.spec import Spec, from_json


class Recipe(Spec, frozen=True):
    variables: tuple[Settings, ...] = ()
    steps: tuple[Step, ...] = ()

    def settings(self, source: str, *, made: bool = False) -> Settings:
        found = (one for one in self.variables if (one.source, one.made) == (source, made))
        return next(found, Settings(source, made))

    def with_settings(self, settings: Settings) -> "Recipe":
        others = tuple(one for one in self.variables if (one.source, one.made) != (settings.source, settings.made))
        is_plain = settings == Settings(settings.source, settings.made)
        return self.but(variables=others if is_plain else (*others, settings))

    def made_columns(self) -> list[str]:
        return [name for step in self.steps for name in step.makes()]

    def renamed(self, old: str, new: str) -> "Recipe":
        """Follow a new name in the steps, and in the settings of a column that a step makes."""
        variables = (one.but(source=new) if one.made and one.source == old else one for one in self.variables)
        return Recipe(tuple(variables), tuple(step.renamed(old, new) for step in self.steps))

    def relabelled(self, column: str, labels: Mapping[str, str]) -> "Recipe":
        return self.but(steps=tuple(step.relabelled(column, labels) for step in self.steps))


class _Stored(Spec, frozen=True):
    variables: tuple[Settings, ...] = ()
    steps: tuple[dict[str, Any], ...] = ()


def recipe_from_json(plain: Any) -> Recipe:
    stored = from_json(plain, _Stored)
    return Recipe(stored.variables, tuple(map(step_from_json, stored.steps)))
