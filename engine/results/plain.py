"""A result as plain text and as JSON."""

import json
import math
import textwrap
from collections.abc import Callable
from typing import Any

import msgspec

import engine
from engine.results.blocks import Result, Table
from engine.results.formats import format_rows
from engine.results.report import MADE_WITH, Paragraph, Part, Report, Section, parts_of
from engine.results.typography import columns_taken, printable

WIDTH = 100
INFINITIES = {math.inf: "Inf", -math.inf: "-Inf"}


def as_text(result: Result) -> str:
    return report_text(Report((Section(result),)))


def report_text(report: Report) -> str:
    parts = [*filter(None, map(_part_text, parts_of(report))), f"Made with {MADE_WITH}"]
    return printable("\n\n".join(parts)) + "\n"


def _part_text(part: Part) -> str:
    if not isinstance(part, Paragraph):
        return _table_text(part.title, part.block) if isinstance(part.block, Table) else ""
    if part.style in ("code", "title", "heading"):
        return part.text
    text = f"{part.lead.removesuffix('.')}: {part.text}" if part.lead else part.text
    return "\n".join(textwrap.fill(line, WIDTH) for line in text.splitlines())


def _table_text(title: str, table: Table) -> str:
    rows = [[heading.name for heading in table.headings], *format_rows(table)]
    widths = [max(map(columns_taken, cells)) for cells in zip(*rows, strict=True)]
    pads = [str.ljust if heading.format == "text" else str.rjust for heading in table.headings]
    header, *body = (
        "  ".join(
            pad(cell, width + len(cell) - columns_taken(cell))
            for pad, cell, width in zip(pads, row, widths, strict=True)
        ).rstrip()
        for row in rows
    )
    rule = "-" * (sum(widths) + 2 * (len(widths) - 1))
    return "\n".join([title, rule, header, rule, *body, rule, *textwrap.wrap(table.note, WIDTH)])


def report_json(report: Report) -> str:
    """Strict JSON with unrounded numbers: null is undefined, and "Inf" and "-Inf" are infinite."""
    analyses = [
        msgspec.to_builtins(section.result)
        | {
            "name": section.name,
            "notes": section.notes,
            "data": section.data,
            "account": section.account,
            "out_of_date": section.outdated,
        }
        for section in report.sections
    ]
    content = {"title": report.title, "analyses": analyses} if report.title else analyses[0]
    strict = with_finite_numbers(content | {"version": engine.__version__}, INFINITIES.get)
    return json.dumps(strict, ensure_ascii=False, indent=1) + "\n"


def with_finite_numbers(value: Any, stand_in: Callable[[float], Any]) -> Any:
    """JSON has no infinity or NaN, so each of them, at any depth, gives way to a stand-in."""
    if isinstance(value, float):
        return value if math.isfinite(value) else stand_in(value)
    if isinstance(value, dict):
        return {key: with_finite_numbers(item, stand_in) for key, item in value.items()}
    return [with_finite_numbers(item, stand_in) for item in value] if isinstance(value, list | tuple) else value
