"""An analysis's options as flat text, for the command line."""

from collections.abc import Iterator
from dataclasses import dataclass
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec

from engine.errors import InputError
from engine.spec import Spec, field_types


@dataclass(frozen=True)
class Option:
    path: str
    hint: Any
    default: Any

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def description(self) -> str:
        parts = list(_parts(self.hint))
        said = [part.description for part in parts if isinstance(part, msgspec.Meta) and part.description]
        choices = [str(value) for part in parts if get_origin(part) is Literal for value in get_args(part)]
        choices = [choice if choice[:1].isalnum() else f'"{choice}"' for choice in choices if choice]
        return "; ".join(filter(None, [", ".join(choices) if len(choices) > 1 else "", *said]))

    def read(self, text: str | list[str] | bool) -> Any:
        if hasattr(self.default, "parse"):
            return self.default.parse(text)
        for value in (int(text), text) if isinstance(text, str) and text.isdecimal() else (text,):
            try:
                return msgspec.convert(value, self.hint, strict=False)
            except msgspec.ValidationError:
                continue
        hint = f" ({self.description})" if self.description else ""
        raise InputError(f'"{text}" is not a value of --{self.name.replace("_", "-")}{hint}.')


def _parts(hint: Any) -> Iterator[Any]:
    yield hint
    if get_origin(hint) is not Literal:
        for inner in get_args(hint):
            yield from _parts(inner)


def _is_plain(hint: Any) -> bool:
    """Whether it is a word or a number, or a flat list of them."""
    parts = list(_parts(hint))
    types = [part for part in parts if isinstance(part, type) and get_origin(part) in (None, Annotated)]
    is_flat = sum(get_origin(part) is tuple for part in parts) <= 1
    return is_flat and all(kind in (str, int, float, bool, NoneType) for kind in types)


def options_of(spec: Spec, prefix: str = "") -> Iterator[Option]:
    """Every field, at any depth, that can be written as a word, a number, a list of them or a formula."""
    for name, hint in field_types(type(spec)).items():
        value = getattr(spec, name)
        if hasattr(value, "parse") or _is_plain(hint):
            yield Option(prefix + name, hint, value)
        elif isinstance(value, Spec):
            yield from options_of(value, f"{prefix}{name}.")
