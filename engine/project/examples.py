"""The bundled examples. Each is a JSON file that names its data and sets up its analyses."""

from typing import Any

import msgspec
import pandas as pd

import resources
from engine.analyses import analysis_from_json
from engine.analyses.base import Analysis
from engine.data.columns import as_factor
from engine.data.readers import read
from engine.design.terms import Formula

FOLDER = resources.ROOT / "examples"


class Example(msgspec.Struct, frozen=True):
    title: str
    description: str
    credit: str
    file: str
    analyses: tuple[dict[str, Any], ...]  # a model's formula is written as text
    order: int = 0
    levels: dict[str, tuple[str, ...]] = {}  # where the order is not alphabetical
    ordinal: tuple[str, ...] = ()

    def load(self) -> tuple[pd.DataFrame, list[Analysis]]:
        table = read(FOLDER / self.file)
        for name, levels in self.levels.items():
            table[name] = as_factor(table[name]).reorder_categories(list(levels), ordered=name in self.ordinal)
        return table, [analysis_from_json(_with_parsed_formula(options)) for options in self.analyses]


def _with_parsed_formula(options: dict[str, Any]) -> dict[str, Any]:
    if "model" not in options:
        return options
    return options | {"model": options["model"] | {"formula": Formula.parse(options["model"]["formula"]).to_json()}}


def examples() -> list[Example]:
    found = (msgspec.json.decode(path.read_bytes(), type=Example) for path in FOLDER.glob("*.json"))
    return sorted(found, key=lambda example: (example.order, example.title))
