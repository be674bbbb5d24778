"""Carries a level's new label into the options of analyses."""

from collections.abc import Mapping
from typing import Any, TypeVar

from engine.spec import Spec, field_types

S = TypeVar("S", bound=Spec)

# Each field that holds levels, and the fields beside it that may say of which column.
LEVEL_FIELDS = {
    "event": ("formula.outcome", "outcome", "column", "measures"),
    "baseline": ("row",),
    "reference": ("column",),
    "contrasts": ("column",),
    "values": ("column",),
    "proportions": ("column",),
    "row_scores": ("row",),
    "column_scores": ("column",),
}


def relabelled(spec: S, column: str, labels: Mapping[str, str]) -> S:
    def follow(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(follow, value))
        return relabelled(value, column, labels) if isinstance(value, Spec) else value

    changes = {}
    for name in field_types(type(spec)):
        holds_its_levels = any(column in _columns_at(spec, path) for path in LEVEL_FIELDS.get(name, ()))
        changes[name] = _mapped(spec.get(name), labels) if holds_its_levels else follow(spec.get(name))
    return spec.but(**changes)


def _columns_at(spec: Spec, path: str) -> tuple[str, ...]:
    if path.partition(".")[0] not in field_types(type(spec)):
        return ()
    value = spec.get(path)
    return value if isinstance(value, tuple) else (value,)


def _mapped(value: Any, labels: Mapping[str, str]) -> Any:
    if isinstance(value, Spec):
        return value.but(
            **{name: _mapped(value.get(name), labels) for name in field_types(type(value)) if name != "name"}
        )
    if isinstance(value, tuple):
        mapped = tuple(_mapped(item, labels) for item in value)
        levels = [pair[0] for pair in mapped if isinstance(pair, tuple)]
        # When two levels with weights or scores merge, only the user can say what the merged one gets.
        return mapped if len(set(levels)) == len(levels) else value
    return labels.get(value, value) if isinstance(value, str) else value
