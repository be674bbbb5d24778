"""Finds the analyses, steps and forms in a package, so that adding one means adding one file."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from typing import Any, TypeVar

T = TypeVar("T")


def subclasses_in(package: str, base: type[T]) -> list[type[T]]:
    """Import the whole package and list the descendants of `base` that it defines."""
    for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
        import_module(module.name)
    return [kind for kind in dict.fromkeys(_descendants(base)) if kind.__module__.startswith(f"{package}.")]


def _descendants(base: type[T]) -> Iterator[type[T]]:
    for kind in base.__subclasses__():
        yield kind
        yield from _descendants(kind)


def by_tag(package: str, base: type[Any]) -> dict[str, Any]:
    """The package's specs that have a `title`, by their tag and in their `order`."""
    kinds = sorted((kind for kind in subclasses_in(package, base) if kind.title), key=lambda kind: kind.order)
    return {str(kind.__struct_config__.tag): kind for kind in kinds}
