"""Files to tables. Every reader gives named cells, and `kinds` makes numbers and levels of them."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from engine.data.apart import run_apart
from engine.data.readers import delimited, experiments, folders, packages, r_data
from engine.data.readers.cells import Columns
from engine.data.readers.kinds import typed
from engine.data.readers.limits import check_size
from engine.data.readers.options import NoRows, Question, Reading, ReadOptions
from engine.errors import InputError
from engine.progress import Progress
from engine.spec import from_json

FORMATS = {  # in a folder with as many files of one as of another, the earlier is stacked
    "Text": (".csv", ".tsv", ".txt", ".dat", ".tab", ".json", ".jsonl"),
    "Workbooks": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "SPSS, Stata and SAS": tuple(packages.READSTAT),
    "R": (".rds", ".rdata", ".rda"),
    "jamovi": (".omv",),
}
SUFFIXES = tuple(suffix for suffixes in FORMATS.values() for suffix in suffixes)
APART_BYTES = 10**6  # a larger workbook or JSON file would keep the window's thread waiting while it is parsed

Source = Sequence[Path] | str  # a file, a folder or several files; or the text of the clipboard


def read(path: str | Path, **options: Any) -> pd.DataFrame:
    """Read a file, or a folder of files, into numeric and Categorical columns. `ReadOptions` lists the options."""
    return read_table([Path(path)], from_json(options, ReadOptions), Progress())


def read_table(source: Source, options: ReadOptions, progress: Progress) -> pd.DataFrame:
    """For callers without a dialog: a question is raised, and each doubt is logged."""
    reading = attempt(source, options, progress)
    if reading.refusal:
        raise reading.refusal
    for note in reading.doubts:
        logging.getLogger("logitlab.read").warning("%s: %s", name_of(source), note.text)
    return reading.table


def attempt(source: Source, options: ReadOptions, progress: Progress) -> Reading:
    """The table or the refusal, with all that was understood on the way."""
    reading = Reading(options, progress)
    try:
        columns = _read_source(source, reading)
        if not columns or not len(next(iter(columns.values()))):
            raise NoRows("it has no rows of data.")
        reading.table = typed(columns, reading)
    except OSError as error:
        reading.refusal = InputError(f"{name_of(source)} could not be opened: {error.strerror or error}.")
    except InputError as error:
        trouble = "needs a decision" if isinstance(error, Question) else "could not be read"
        error.args = (f"{name_of(source)} {trouble}: {error}",)
        reading.refusal = error.with_traceback(None)  # whose frames hold the whole file
    return reading


def name_of(source: Source) -> str:
    if isinstance(source, str):
        return "The clipboard"
    return source[0].absolute().name if len(source) == 1 else f"{len(source):,} files"


def _read_source(source: Source, reading: Reading) -> Columns:
    if isinstance(source, str):
        return delimited.read_text(source.encode(errors="replace"), reading)
    if len(source) == 1 and not source[0].is_dir():
        return _read_file(source[0], reading)
    paths = folders.files_in(source[0], SUFFIXES, reading) if len(source) == 1 else source
    return folders.stacked(paths, partial(_read_file, stacking=True), reading)


def _read_file(path: Path, reading: Reading, *, stacking: bool = False) -> Columns:
    check_size(path.stat().st_size)
    if not path.is_file():
        raise InputError("it is not an ordinary file.")
    data, suffix = path.read_bytes(), path.suffix.lower()
    if not data:
        raise NoRows("it is empty.")
    if suffix == ".logitlab":
        raise InputError("it is a project, not a data file.")
    if suffix in packages.READSTAT:
        return _apart(partial(packages.read_readstat, data, suffix), reading)
    if suffix in FORMATS["R"]:
        return r_data.read_r(data, reading)
    if suffix in FORMATS["jamovi"]:
        return packages.read_jamovi(data, reading)
    # Instruments often call their text files .xls, and a workbook stays one under any name.
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")) or (suffix in FORMATS["Workbooks"] and suffix != ".xls"):
        from engine.data.readers.workbooks import read_workbook

        reader = partial(read_workbook, data)
        return _apart(reader, reading) if len(data) > APART_BYTES else reader(reading)
    data = delimited.as_utf8(data, reading)
    if data[:200].lstrip().lower().startswith((b"<!doctype", b"<html", b"<?xml", b"<table", b"%pdf", b"{\\rtf")):
        raise InputError("it is a web page or a document, not a table. Save the table as CSV or xlsx.")
    if len(data) > APART_BYTES and experiments.is_json(data[:1000].decode(errors="ignore")):
        return _apart(partial(delimited.read_text, data), reading)
    return delimited.read_text(data, reading, stacking=stacking)


def _apart(reader: Callable[[Reading], Columns], reading: Reading) -> Columns:
    try:
        columns, told = run_apart(partial(_read_there, reader, reading.options), reading.progress)
    except ChildProcessError as error:
        raise InputError("it is damaged, or too large for this computer's memory.") from error
    told.understood = reading.understood | told.understood
    reading.take_findings(told)
    reading.notes += told.notes
    if told.refusal:
        raise told.refusal
    return columns


def _read_there(reader: Callable[[Reading], Columns], options: ReadOptions) -> tuple[Columns, Reading]:
    reading = Reading(options)
    try:
        return reader(reading), reading
    except InputError as error:
        reading.refusal = error
        return {}, reading
