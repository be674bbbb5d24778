"""Text that experiment programs write and that is no plain table: PCIbex results, E-Prime logs and JSON."""

import csv
import json
import re
from collections.abc import Callable
from typing import Any

from engine.data.readers.cells import Columns, Texts, unique_names
from engine.data.readers.limits import check_shape
from engine.data.readers.options import Reading
from engine.errors import InputError
from engine.results.formats import counted

Record = dict[str, str]
_COLUMN_COMMENT = re.compile(r"#\s*(?:Col\. )?(\d{1,4})[.:] (.*?)\.?\s*")


def reader_for(sample: str) -> Callable[[str, Reading], Columns] | None:
    if re.search(r"^# (Columns|The lines) below this comment", sample[:20_000], re.MULTILINE):
        return _read_ibex
    if sample.lstrip().startswith("*** Header Start ***"):
        return _read_eprime_log
    return _read_json if is_json(sample) else None


def is_json(sample: str) -> bool:
    return bool(re.match(r'\ufeff?\s*(\[\s*)?\{\s*"', sample))


def _columns(records: list[Record], reading: Reading) -> Columns:
    names = list(dict.fromkeys(name for record in records for name in record))
    if not names:
        raise InputError("it has no rows of data.")
    check_shape(len(records), len(names))
    columns: Columns = {}
    for name, unique in zip(names, unique_names(names), strict=True):
        reading.progress.check()
        columns[unique] = Texts.of([record.get(name, "") for record in records])
    return columns


def _read_ibex(text: str, reading: Reading) -> Columns:
    """Numbered comments name the columns, and rename some of them for the lines that follow."""
    formats: list[dict[int, str]] = [{}]  # some controllers write lines of several formats in turn
    records, turn, names = list[Record](), 0, None
    for number, line in enumerate(text.split("\n"), 1):
        reading.progress.check()
        if line.startswith("#"):
            line = line.rstrip(",")  # a spreadsheet pads every line to the longest
            if "below this comment" in line:
                formats, turn = [{}], 0
            elif re.fullmatch(r"#\s*Line \d+:\s*", line) and formats[-1]:
                formats.append({})
            elif match := _COLUMN_COMMENT.fullmatch(line):
                formats[-1][int(match[1])] = match[2]
            names = None
        elif line.strip(", \t"):
            names = names or [
                unique_names(known.get(at + 1, "") for at in range(max(known, default=0))) for known in formats
            ]
            # PCIbex quotes nothing, so a quotation mark is text, unless another program quoted every value.
            values = next(csv.reader([line])) if line.startswith('"') else line.split(",")
            own = names[turn % len(names)]
            # A renamed "Comments" ends the line, though later names linger from earlier comments.
            ends = (own.index("Comments") + 1 if "Comments" in own else len(own), len(own))
            width = next((end for end in ends if end <= len(values) and not any(values[end:])), 0)
            if not width:
                raise InputError(
                    f"line {number:,} has {counted(len(values), 'value')}, but the comments name {len(own)} columns. "
                    "Open the results file as PCIbex saved it."
                )
            records.append({name: value.replace("%2C", ",") for name, value in zip(own[:width], values, strict=False)})
            turn += 1
    return _columns(records, reading)


def _read_eprime_log(text: str, reading: Reading) -> Columns:
    """A row for each innermost frame. A frame is written after those inside it, and lends them its attributes."""
    header: Record = {}
    frame, level, rows = header, 0, list[tuple[int, Record]]()
    waiting: list[tuple[int, Record]] = []
    for line in map(str.strip, text.split("\n")):
        reading.progress.check()
        name, colon, value = line.partition(":")
        if name == "Level" and value.strip().isdecimal():
            frame, level = {}, int(value[:9])
        elif line == "*** LogFrame End ***":
            inner = [(depth, row) for depth, row in waiting if depth > level]
            for _, row in inner:
                row |= {f"{key}[Level {level}]" if key in row else key: item for key, item in frame.items()}
            if not inner:
                rows.append((level, frame))
            waiting = [item for item in waiting if item[0] <= level] + [(level, row) for _, row in inner or rows[-1:]]
        elif colon and name != "LevelName":
            frame[name] = value
    session = {name: header[name] for name in ("Experiment", "Subject", "Session") if name in header}
    return _columns([session | row for _, row in rows], reading)


def _trials_in(found: Any) -> list[Any]:
    """A list of trials may be wrapped in an object, as OSWeb's is, or be stored column by column."""
    if not isinstance(found, dict):
        return found if isinstance(found, list) else [found]
    for key in ("trials", "data"):
        if isinstance(inner := found.get(key), list) and all(isinstance(trial, dict) for trial in inner):
            context = {name: value for name, value in found.items() if not isinstance(value, list | dict)}
            return [context | trial for trial in inner]
    columns = [dict(enumerate(value)) if isinstance(value, list) else value for value in found.values()]
    is_table = all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns)
    if columns and is_table and all(str(row).isdecimal() for row in columns[0]):
        return [dict(zip(found, (column[row] for column in columns), strict=True)) for row in columns[0]]
    return [found]


def _read_json(text: str, reading: Reading) -> Columns:
    """A list of trials, as jsPsych saves it, or one trial or list to a line."""
    decoder, trials, position = json.JSONDecoder(), list[Any](), 0
    try:
        while start := re.compile(r"\S").search(text, position):
            found, position = decoder.raw_decode(text, start.start())
            trials += _trials_in(found)
    except (ValueError, RecursionError) as error:
        raise InputError(f"line {getattr(error, 'lineno', 1)} is not valid JSON.") from error
    if not all(isinstance(trial, dict) for trial in trials):
        raise InputError("it is JSON, but not a list of trials.")

    def spelled(value: Any) -> str:
        text = "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return text.replace("\0", "").encode(errors="replace").decode()

    return _columns([{spelled(name): spelled(value) for name, value in trial.items()} for trial in trials], reading)
