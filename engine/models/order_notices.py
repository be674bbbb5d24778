"""What a user should be told where a result rests on an order of levels that nobody gave."""

import re
from collections.abc import Sequence

from engine.data.columns import natural_order
from engine.design.frame import Factor
from engine.design.matrices import FactorEncoder
from engine.models.outcome_notices import treated_as
from engine.models.setup import Model
from engine.results.blocks import Notice
from engine.results.formats import listed

_NUMBERED = re.compile(r"(\D*)(\d+(?:[.,]\d+)?)")


def doubt_about_order(name: str, levels: Sequence[str], is_ordinal: bool) -> str:
    """Empty unless the levels were merely sorted, as are agree, disagree and neutral."""
    if is_ordinal or len(levels) < 3 or list(levels) != sorted(levels, key=natural_order) or _count_upwards(levels):
        return ""
    return (
        f"{name} has not been given an order, so its levels are in alphabetical order: {listed(levels)}. If that is "
        "not from low to high, make it ordinal and put them in order, under Data > Variables."
    )


def _count_upwards(levels: Sequence[str]) -> bool:
    """As "stage 1" and "stage 2" do, but not "40-49" and "<40", nor "0.5 mg" and "0.25 mg"."""
    found = [match for level in levels if (match := _NUMBERED.match(level))]
    numbers = [float(match[2].replace(",", ".")) for match in found]
    return len(found) == len(levels) and len({match[1] for match in found}) == 1 and numbers == sorted(numbers)


def order_notices(model: Model) -> list[Notice]:
    def doubt(name: str) -> str:
        values = model.frame.columns[name]
        return doubt_about_order(name, values.levels, values.ordered) if isinstance(values, Factor) else ""

    notices = []
    if model.problem.family.name == "ordinal" and (text := doubt(model.outcome.name)):
        unordered = treated_as(model.spec, "multinomial")
        notices.append(Notice(f"{text} All these results depend on the order.", "warning", (unordered,)))
    for variable, encoder in model.encoders.items():
        has_trends = isinstance(encoder, FactorEncoder) and encoder.coding.scheme == "polynomial"
        if has_trends and (text := doubt(variable.column)):
            notices.append(Notice(f"{text} Its polynomial trends depend on the order.", "warning"))
    return notices
