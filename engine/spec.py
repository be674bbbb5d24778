"""Frozen, JSON-serialisable options, and what can be done to any of them."""

from collections.abc import Callable
from functools import cache, reduce
from typing import Annotated, Any, Self, TypeVar, get_args, get_origin, get_type_hints

import msgspec

from engine.errors import InputError

_NAMES_A_COLUMN = "names a column"

Column = Annotated[str, _NAMES_A_COLUMN]
"""A field of this type, at any depth in a spec, is followed by `columns` and `renamed`. Empty means not chosen."""

T = TypeVar("T")


class Spec(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Base of all options. Fields hold plain values, other specs, or tuples of either."""

    def but(self, **changes: Any) -> Self:
        return msgspec.structs.replace(self, **changes)

    def get(self, path: str) -> Any:
        """The field at a dotted path such as "model.family"."""
        return reduce(getattr, path.split("."), self)

    def with_value(self, path: str, value: Any) -> Self:
        name, _, rest = path.partition(".")
        return self.but(**{name: getattr(self, name).with_value(rest, value) if rest else value})

    def columns(self) -> tuple[str, ...]:
        """Every column that is named, once each."""
        found: dict[str, str] = {}
        _map_columns(self, None, lambda name: found.setdefault(name, name))
        return tuple(found)

    def renamed(self, old: str, new: str) -> Self:
        spec: Self = _map_columns(self, None, lambda name: new if name == old else name)
        return spec

    def to_json(self) -> dict[str, Any]:
        plain: dict[str, Any] = msgspec.to_builtins(self)
        return plain


def from_json(plain: Any, kind: type[T]) -> T:
    try:
        return msgspec.convert(plain, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"These options cannot be used: {error}.") from error


@cache
def field_types(kind: type) -> dict[str, Any]:
    hints = get_type_hints(kind, include_extras=True)
    return {field.name: hints[field.name] for field in msgspec.structs.fields(kind)}


@cache
def _holds_columns(hint: Any) -> bool:
    if get_origin(hint) is Annotated and _NAMES_A_COLUMN in hint.__metadata__:
        return True
    return any(_holds_columns(inner) for inner in get_args(hint))


def _map_columns(value: Any, hint: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, Spec):
        hints = field_types(type(value))
        return value.but(**{name: _map_columns(getattr(value, name), hints[name], change) for name in hints})
    if isinstance(value, tuple):
        return tuple(_map_columns(item, hint, change) for item in value)
    if isinstance(value, str) and value and _holds_columns(hint):
        return change(value)
    return value
