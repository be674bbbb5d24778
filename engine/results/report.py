"""A report: results with what the user and the project add to them, as a flat list of parts for any writer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Literal

import engine
from engine.results.blocks import Block, Notice, Plot, Result, Table, Text

MADE_WITH = f"LogitLab {engine.__version__}"
OUT_OF_DATE = "The data or the options have changed since this was run."

Style = Literal["title", "heading", "subheading", "body", "note", "code", "notice", "warning"]
_STYLES: dict[str, Style] = {"finding": "body", "body": "body", "note": "note", "heading": "subheading", "code": "code"}


@dataclass(frozen=True)
class Section:
    result: Result
    name: str = ""  # given by the user
    notes: str = ""
    data: str = ""  # the name of the data set
    account: tuple[str, ...] = ()  # how the data were prepared, and which rows that excluded
    outdated: bool = False

    @property
    def title(self) -> str:
        return self.name or self.result.title

    @property
    def methods(self) -> str:
        """For a paper: the exclusions, then the analysis, then the program."""
        if not self.result.methods:
            return ""
        credit = "" if "LogitLab" in self.result.methods else f"The analysis was run in {MADE_WITH}."
        # An old result may have been computed before the present steps.
        return " ".join(filter(None, [*(() if self.outdated else self.account), self.result.methods, credit]))


@dataclass(frozen=True)
class Report:
    sections: tuple[Section, ...]
    title: str = ""  # of a whole project; a report of one analysis has none

    @property
    def plots(self) -> list[Plot]:
        return [plot for section in self.sections for plot in section.result.plots]

    @property
    def name(self) -> str:
        return self.title or self.sections[0].title


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Style = "body"
    lead: str = ""  # in bold before the text, such as "Warning."


@dataclass(frozen=True)
class Captioned:
    label: str  # such as "Table 2"
    title: str
    block: Table | Plot

    @property
    def note(self) -> str:
        return self.block.note if isinstance(self.block, Table) else self.block.caption


Part = Paragraph | Captioned


@dataclass(frozen=True)
class Picture:
    content: bytes
    width_mm: float
    height_mm: float


Draw = Callable[[Plot], Picture]
"""Drawing needs Qt, so the window or the command line hands this to the writers: SVG for HTML, and otherwise PNG."""


def marked(title: str, outdated: bool) -> str:
    """The mark is in the title, so that it stays with a table or figure that is taken out of its report."""
    return f"{title} (out of date)" if outdated else title


def _paragraph_of(block: Text | Notice) -> Paragraph:
    if isinstance(block, Text):
        return Paragraph(block.text, _STYLES[block.role])
    if block.severity == "info":
        return Paragraph(block.text, "notice", "Note.")
    return Paragraph(block.text, "warning", f"{block.severity.capitalize()}.")


def parts_by_section(report: Report) -> Iterator[list[Part]]:
    """Tables and figures are numbered through the whole report."""
    tables, figures = count(1), count(1)

    def part(block: Block, outdated: bool) -> Part:
        if isinstance(block, Text | Notice):
            return _paragraph_of(block)
        label = f"Table {next(tables)}" if isinstance(block, Table) else f"Figure {next(figures)}"
        title = block.heading if isinstance(block, Plot) and block.heading else block.title
        return Captioned(label, marked(title, outdated), block)

    for section in report.sections:
        yield [
            *_opening(section),
            *(part(block, section.outdated) for block in section.result.blocks),
            *_write_up(section),
        ]


def parts_of(report: Report) -> list[Part]:
    title = [Paragraph(report.title, "title")] if report.title else []
    return [*title, *(part for parts in parts_by_section(report) for part in parts)]


def _opening(section: Section) -> Iterator[Paragraph]:
    result = section.result
    yield Paragraph(section.title, "heading")
    if section.outdated:
        yield Paragraph(OUT_OF_DATE, "warning", "Out of date.")
    if about := "\n".join(filter(None, [result.title if section.name else "", result.subtitle])):
        yield Paragraph(about, "note")
    if section.data or section.account:
        text = " ".join(filter(None, [section.data and f'From "{section.data}".', *section.account]))
        yield Paragraph(text, "note", "Data as they are now." if section.outdated else "Data.")
    if section.notes.strip():
        yield Paragraph(section.notes.strip(), "body", "Notes.")


def _write_up(section: Section) -> Iterator[Paragraph]:
    if section.methods or section.result.write_up:
        yield Paragraph(marked("Write-up", section.outdated), "subheading")
    for lead, text in (("Method.", section.methods), ("Results.", section.result.write_up)):
        if text:
            yield Paragraph(text, "body", lead)
