"""The whole script, and the file of data beside it."""

from dataclasses import dataclass
from functools import singledispatch
from importlib import import_module
from pathlib import Path

import pandas as pd

from engine.analyses.base import Analysis
from engine.analyses.r_code.syntax import aliases, comment, differs, heading, string, vector
from engine.data.columns import as_factor, column, kind_of
from engine.data.writers import harmless, write_table
from engine.errors import InputError
from engine.files import replacing
from engine.progress import Progress
from engine.results.report import MADE_WITH


@singledispatch
def statements(analysis: Analysis, data: pd.DataFrame, progress: Progress) -> list[str]:
    """The R that follows the reading of the data into `d`. Every column has a plain R name by now."""
    return [differs(f'R has no function for "{analysis.title}", so this script computes nothing.')]


@dataclass(frozen=True, eq=False)
class Script:
    opening: list[str]
    body: list[str]
    data: pd.DataFrame  # as it is written: only the columns that are used

    def text(self, data_name: str = "data.csv") -> str:
        classes = ["numeric" if kind_of(values) == "numeric" else "character" for _, values in self.data.items()]
        reading = (
            f'd <- read.csv({string(data_name)}, encoding = "UTF-8", na.strings = c("", "NA"),\n'
            f"  col.names = {vector(self.data.columns)},\n  colClasses = {vector(classes)})"
        )
        return "\n".join([*self.opening, *([heading("Data"), reading] if classes else []), *self.body]) + "\n"

    def save(self, path: Path, progress: Progress) -> Path:
        """Returns where the data went. They replace a file only if the script that is being replaced read that file."""
        with replacing(path) as sibling:
            old = path.read_bytes() if path.is_file() else b""
            data, copy = path.with_name(f"{path.stem}-data.csv"), 1
            while data.exists() and f"read.csv({string(data.name)}".encode() not in old:
                copy += 1
                data = path.with_name(f"{path.stem}-data-{copy}.csv")
            sibling.write_text(self.text(data.name), encoding="utf-8")
            if len(self.data.columns):
                write_table(self.data, data, progress)
        return data


def r_script(analysis: Analysis, table: pd.DataFrame, progress: Progress, account: tuple[str, ...] = ()) -> Script:
    """`table` is the prepared data, and `account` says how they were prepared."""
    for translators in ("models", "tables", "resampling"):
        import_module(f"{__package__}.{translators}")
    if needed := analysis.still_needed():
        raise InputError(needed)
    opening = [
        comment(f"{analysis.title}: {analysis.label()}"),
        comment(f"Written by {MADE_WITH}. Run it from the folder that holds it and its data."),
        comment("It computes the tables named in its headings; further tables and the figures are not in it."),
        *([comment(" ".join(["The data have been prepared already.", *account]))] if account else []),
    ]
    analysed, written, body = {}, {}, []
    # Options that are not in use may still name a column that is gone.
    for name, alias in aliases([name for name in analysis.columns() if name in table.columns]).items():
        analysis = analysis.renamed(name, alias)
        analysed[alias] = written[alias] = values = column(table, name)
        body += [comment(f'{alias} is the column "{name}".')] * (alias != name)
        if kind_of(values) != "numeric":
            factor = as_factor(values)
            levels = factor.categories.tolist()
            if all(map(_survives_csv, levels)):
                body.append(f"d${alias} <- factor(d${alias}, levels = {vector(levels)})")
            else:
                written[alias] = pd.Series(factor.codes + 1.0, values.index).where(factor.codes >= 0)
                body.append(f"d${alias} <- factor(d${alias}, levels = 1:{len(levels)}, labels = {vector(levels)})")
    body += statements(analysis, pd.DataFrame(analysed, index=table.index), progress)
    return Script(opening, body, pd.DataFrame(written))


def _survives_csv(level: str) -> bool:
    """Other levels are written as numbers, and get their labels in the script."""
    return level not in ("", "NA") and level.isprintable() and harmless(level) == level == level.strip()
