"""The one place where numbers become text, for the screen, the clipboard and every export."""

import math
from collections.abc import Sequence

from engine.results.blocks import Cell, Format, Table

UNDEFINED = "—"


def format_cell(value: Cell, kind: Format = "number") -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    if math.isnan(value):
        return UNDEFINED
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    text = _finite(value, kind)
    if not text.strip("-0.%"):
        text = text.removeprefix("-")
    return text.replace("-", "−")


def _finite(value: float, kind: Format) -> str:
    if kind == "p":
        return "< .001" if value < 0.001 else "> .999" if 0.999 < value < 1 else _p_digits(value).removeprefix("0")
    if kind == "proportion":
        return f"{value:.3f}"
    if kind == "percent":
        return f"{100 * value:.1f}%"
    if kind in ("integer", "text", "precise") and value == round(value) and abs(value) < 1e16:
        return f"{value:,.0f}"
    if kind == "precise":
        return _five_digits(value)
    size = abs(value)
    if size >= 1e9 or (kind == "ratio" and 0 < size < 1e-4) or (kind == "number" and 1e-15 < size < 1e-4):
        return f"{value:.2e}"
    decimals = 3 if kind == "number" else 2
    if kind in ("number", "ratio") and size >= 1e-4:  # keep two significant digits of a small value
        decimals = max(decimals, 1 - math.floor(math.log10(size)))
    if kind == "ratio":  # a limit shown as 1.00 would hide which side of 1 it is on
        decimals = next((more for more in range(decimals, 5) if round(value, more) != 1), decimals)
    return f"{value:,.{decimals}f}"


def _five_digits(value: float) -> str:
    """However small the value, since a calculator's answer is checked against a textbook's; and never rounded to 1."""
    digits = 5 if abs(1 - value) > 0.001 else min(15, 3 - math.floor(math.log10(abs(1 - value))))
    return f"{value:,.2f}" if 1000 <= abs(value) < 1e15 else f"{value:.{digits}g}"


def _p_digits(p: float) -> str:
    # Rounding must not carry a p-value to the other side of .05.
    return f"{min(p, 0.0499):.4f}" if 0.0495 <= p < 0.05 else f"{p:.3f}"


def spreadsheet_format(value: Cell, kind: Format) -> str:
    """The number format under which a spreadsheet shows the value as we do; nothing if it must be written as text."""
    if value is None or isinstance(value, str) or not math.isfinite(value):
        return ""
    if kind == "p" and 0.999 < value < 1:
        return '[>0.999]"> .999";.000'
    if kind == "p":
        return '[<0.001]"< .001";.' + "0" * len(_p_digits(value).partition(".")[2])
    text = _finite(value, kind)
    if "e" in text:
        return "0.00E+00"
    decimals = "0" * len(text.partition(".")[2].removesuffix("%"))
    return f"0.{decimals}%" if kind == "percent" else f"#,##0.{decimals}".removesuffix(".")


def format_rows(table: Table) -> list[list[str]]:
    return [
        [format_cell(cell, table.format_at(i, j)) for j, cell in enumerate(row)] for i, row in enumerate(table.rows)
    ]


def p_phrase(p: float) -> str:
    """Such as "p = .028" or "p < .001"."""
    text = format_cell(p, "p")
    return f"p {text}" if text[0] in "<>" else f"p = {text}"


def interval_phrase(lower: float, upper: float, kind: Format = "ratio") -> str:
    return f"95% CI {format_cell(lower, kind)} to {format_cell(upper, kind)}"


def counted(count: float, noun: str, plural: str = "") -> str:
    """Such as "1 row" or "1,659 rows"."""
    return f"{format_cell(count, 'integer')} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 8) -> str:
    """Such as "a, b and c"; a long list is cut short."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)
