"""Many files, one for each participant, stacked into one table."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from engine.data.columns import natural_order
from engine.data.readers.cells import Cells, Columns, Texts, joined, unique_names
from engine.data.readers.kinds import factor
from engine.data.readers.limits import MOST_FILES, check_shape, check_size
from engine.data.readers.options import NoRows, Note, Reading, quoted
from engine.errors import InputError
from engine.results.formats import counted, listed

SOURCE_COLUMN = "file"
_NOT_DATA = ("readme", "codebook", "license")


def files_in(folder: Path, suffixes: Collection[str], reading: Reading) -> list[Path]:
    """The files of the commonest data format; logs, notes and programs lie beside them."""
    entries = list(islice(folder.iterdir(), 10 * MOST_FILES))
    found = [path for path in entries if path.suffix.lower() in suffixes and not path.name.startswith((".", "~$"))]
    found = sorted((path for path in found if path.is_file()), key=lambda path: natural_order(path.name))
    data = [path for path in found if not path.name.lower().startswith(_NOT_DATA)]
    if not data:
        raise InputError("it holds no data files. Folders inside it are not searched.")
    counts = Counter(path.suffix.lower() for path in data)
    suffix = max(suffixes, key=counts.__getitem__)
    if others := [path.name for path in data if path.suffix.lower() != suffix]:
        reading.doubt(f"Only the {suffix} files were stacked. Left out: {listed(others, 5)}.")
    inner = (path for path in entries if not path.name.startswith(".") and path.is_dir())
    if unsearched := sorted(path.name for path in inner if any(path.glob(f"*{suffix}"))):
        reading.doubt(f"Folders inside it are not searched. Left out: {listed(unsearched, 5)}.")
    return [path for path in data if path.suffix.lower() == suffix]


def stacked(paths: Sequence[Path], read_one: Callable[[Path, Reading], Columns], reading: Reading) -> Columns:
    if len(paths) > MOST_FILES:
        raise InputError(f"there are {len(paths):,} files, and the limit is {MOST_FILES:,}.")
    check_size(sum(path.stat().st_size for path in paths))
    tables: dict[Path, Columns] = {}
    notes = defaultdict(list)
    for index, path in enumerate(paths):
        reading.progress.report(f"Reading {path.name}", index / len(paths))
        own = Reading(reading.options, reading.progress.quiet())
        try:
            tables[path] = read_one(path, own)
        except NoRows:
            reading.doubt(f"{path.name} has no rows of data, and was left out.")
        except InputError as error:
            error.args = (f"in {path.name}, {error}",)
            reading.take_findings(own)
            raise
        if len(tables) == 1 and path in tables:
            reading.take_findings(own)
        elif path in tables:  # files with different separators come from different programs, each with its own mark
            alike = own.understood.get("separator") == reading.understood.get("separator")
            reading.numbers_are_text &= own.numbers_are_text and alike
        for note in own.notes:
            notes[note].append(path.name)
    if not tables:
        raise InputError("none of its files has rows of data.")
    reading.notes += [Note(f"{listed(files, 3)}: {n.text}", n.doubtful, n.choices) for n, files in notes.items()]
    reading.tell(f"{counted(len(tables), 'file')} stacked.")
    _point_out_copies(list(tables), reading)

    sizes = [len(next(iter(table.values()), ())) for table in tables.values()]
    names = list(dict.fromkeys(name for table in tables.values() for name in table))
    check_shape(sum(sizes), len(names) + 1)
    _point_out_gaps(tables, names, reading)
    columns: Columns = {}
    for name in names:
        reading.progress.check()
        parts = [table.get(name, np.full(size, np.nan)) for table, size in zip(tables.values(), sizes, strict=True)]
        columns[name] = _stacked_column(parts)
    labels = [path.stem for path in tables]
    labels = unique_names(labels if len(set(labels)) == len(labels) else (f"{p.parent.name}/{p.name}" for p in tables))
    source = Texts.coded(np.repeat(np.arange(len(sizes)), sizes), labels)
    return columns | {unique_names([*names, SOURCE_COLUMN])[-1]: factor(source, {""})}


def _stacked_column(parts: list[Cells | pd.Categorical]) -> Cells | pd.Categorical:
    whole = joined(parts)
    factors = [part for part in parts if isinstance(part, pd.Categorical)]
    if not factors or not isinstance(whole, Texts):
        return whole
    return factor(whole, {""}, sort=False, ordered=all(part.ordered for part in factors))


def _point_out_copies(paths: list[Path], reading: Reading) -> None:
    sizes = {path: path.stat().st_size for path in paths}
    shared, by_content = Counter(sizes.values()), defaultdict(list)
    for path in paths:
        if shared[sizes[path]] > 1:
            reading.progress.check()
            by_content[hashlib.sha256(path.read_bytes()).digest()].append(path.name)
    for copies in islice((names for names in by_content.values() if len(names) > 1), 5):
        reading.doubt(f"{listed(copies, 3)} are the same to the last letter. If one is a copy, remove it.")


def _point_out_gaps(tables: dict[Path, Columns], names: list[str], reading: Reading) -> None:
    lacking = defaultdict(list)
    for name in names:
        if files := tuple(path.name for path, table in tables.items() if name not in table):
            lacking[files].append(quoted(name))
    for files, absent in islice(lacking.items(), 5):
        columns = f"{listed(absent, 5)} {'is' if len(absent) == 1 else 'are'}"
        if 2 * len(files) > len(tables):
            odd = listed([path.name for path in tables if path.name not in files], 3)
            reading.doubt(f"{columns} only in {odd}. Remove any file that is not one participant's data.")
        else:
            reading.doubt(f"{columns} not in {listed(files, 3)}, and so missing in those rows.")
