"""What the user can decide about a file, and what a reader tells the user."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import pandas as pd
from msgspec import Meta

from engine.errors import InputError
from engine.progress import Progress
from engine.spec import Spec, from_json

NO_SEPARATOR = "none"

Whole = Annotated[int, Meta(ge=0)]


class ReadOptions(Spec, frozen=True):
    """An empty text or None leaves the matter to the reader."""

    sheet: Annotated[str, Meta(description="or the table of an R workspace")] = ""
    header_row: Annotated[Whole | None, Meta(description="counted from 1; 0 if the columns have no names")] = None
    rows_under_header: Annotated[Whole | None, Meta(description="units or question texts, to leave out")] = None
    separator: Annotated[str, Meta(description=f'one character, or "{NO_SEPARATOR}"')] = ""
    decimal: Literal["", ".", ","] = ""
    encoding: Annotated[str, Meta(description="such as cp1251, cp932 or gb18030")] = ""
    missing: Annotated[tuple[str, ...], Meta(description="codes for a missing value; by default NA")] = ("NA",)
    missing_in: tuple[tuple[str, float], ...] = ()  # a column, and a number that is missing in that column only
    quotes: Annotated[bool, Meta(description="whether quotation marks enclose a value")] = True
    uneven: Annotated[Literal["ask", "fill", "skip"], Meta(description="lines with too many or too few values")] = "ask"
    totals: Annotated[Literal["auto", "keep", "drop"], Meta(description="rows that sum up the others")] = "auto"
    keep_footer: Annotated[bool, Meta(description="closing lines that look like notes are data")] = False
    fill_down: Annotated[tuple[str, ...], Meta(description="columns in which a blank repeats the value above")] = ()
    numeric: Annotated[tuple[str, ...], Meta(description="columns of numbers despite units or stray words")] = ()
    merge_case: Annotated[tuple[str, ...], Meta(description='columns in which "Yes" and "yes" are one level')] = ()

    def as_source(self) -> dict[str, Any]:
        """For `Dataset.source`, so that new files can be read in the same way."""
        return {"read": self.to_json()}

    @classmethod
    def from_source(cls, source: dict[str, Any]) -> "ReadOptions":
        return from_json(source.get("read", {}), cls)


@dataclass(frozen=True)
class Choice:
    """A button that changes some options."""

    label: str
    changes: dict[str, Any] = field(hash=False)


class NoRows(InputError):
    """As after a session that was broken off."""


class Question(InputError):
    """The file can be read in more than one way, and the user must choose."""

    def __init__(self, text: str, *choices: Choice) -> None:
        super().__init__(text)
        self.choices = choices


@dataclass(frozen=True)
class Note:
    text: str
    doubtful: bool = False  # the user should see it before using the table
    choices: tuple[Choice, ...] = ()


@dataclass
class Reading:
    """One attempt to read something. What was understood stays here even if the attempt is refused."""

    options: ReadOptions = field(default_factory=ReadOptions)
    progress: Progress = field(default_factory=Progress)
    understood: dict[str, Any] = field(default_factory=dict)  # by option; only those that apply to the format
    sheets: tuple[str, ...] = ()
    notes: list[Note] = field(default_factory=list)
    first_lines: list[str] = field(default_factory=list)  # as they stand in the file
    numbers_are_text: bool = False  # as in a CSV file, where 1.250 may be 1250; most formats store true numbers
    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    refusal: InputError | None = None

    def tell(self, text: str) -> None:
        self.notes.append(Note(text))

    def doubt(self, text: str, *choices: Choice) -> None:
        self.notes.append(Note(text, True, choices))

    def take_findings(self, other: "Reading") -> None:
        self.understood, self.sheets, self.first_lines = other.understood, other.sheets, other.first_lines
        self.numbers_are_text = other.numbers_are_text

    @property
    def doubts(self) -> list[Note]:
        return [note for note in self.notes if note.doubtful]

    def choose_sheet(self, plausible: list[str], noun: str) -> str:
        """The sheet that the user named, or the only plausible one."""
        wanted = self.options.sheet
        if wanted not in self.sheets and len(plausible) != 1:
            if not plausible:
                raise InputError("it holds no table.")
            raise Question(
                f"more than one {noun} holds data: {', '.join(map(quoted, plausible[:20]))}. Choose one.",
                *(Choice(name, {"sheet": name}) for name in plausible[:6]),
            )
        chosen = wanted if wanted in self.sheets else plausible[0]
        if wanted and chosen != wanted:
            self.doubt(f"There is no {noun} called {quoted(wanted)}, so {quoted(chosen)} was read.")
        self.understood["sheet"] = chosen
        return chosen


def quoted(text: str) -> str:
    """A user's text, short enough for a message."""
    text = " ".join(text[:200].split())
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}…"'
