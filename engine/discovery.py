"""Finds the analyses, steps and forms in a package, so that adding one means adding one file."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from typing import TypeVar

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
