"""A result as plain text and as JSON."""

import json
import math
import textwrap
from typing import Any

import msgspec

from engine.results.blocks import Notice, Result, Table, Text
from engine.results.formats import format_rows

WIDTH = 100


def as_text(result: Result) -> str:
    parts = [f"{result.title}\n{textwrap.fill(result.subtitle, WIDTH)}".rstrip()]
    for block in result.blocks:
        if isinstance(block, Text):
            parts.append(block.text if block.role == "code" else textwrap.fill(block.text, WIDTH))
        elif isinstance(block, Notice):
            label = "Note" if block.severity == "info" else block.severity.capitalize()
            parts.append(textwrap.fill(f"{label}: {block.text}", WIDTH))
        elif isinstance(block, Table):
            parts.append(_table_text(block))
    return "\n\n".join(parts) + "\n"


def _table_text(table: Table) -> str:
    rows = [[heading.name for heading in table.headings], *format_rows(table)]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    pads = [str.ljust if heading.format == "text" else str.rjust for heading in table.headings]
    header, *body = (
        "  ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)).rstrip() for row in rows
    )
    rule = "-" * (sum(widths) + 2 * (len(widths) - 1))
    return "\n".join([table.title, rule, header, rule, *body, rule, *textwrap.wrap(table.note, WIDTH)])


def as_json(result: Result) -> str:
    """Strict JSON with unrounded numbers: null is undefined, and "Inf" and "-Inf" are infinite."""
    return json.dumps(_strict(msgspec.to_builtins(result)), ensure_ascii=False, indent=1) + "\n"


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else "Inf" if value > 0 else "-Inf"
    return value
