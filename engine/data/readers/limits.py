"""How much is read at most, and what becomes of a file that a library cannot make sense of."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from engine.errors import Cancelled, InputError

MOST_BYTES = 2 * 10**9  # of a file, or of all the files of a folder
MOST_UNPACKED_BYTES = 4 * 10**9
MOST_COLUMNS = 20_000
MOST_CELLS = 400_000_000
MOST_SHEET_CELLS = 50_000_000
MOST_FILES = 20_000


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"it holds {size / 1e9:,.1f} GB, and the limit is {MOST_BYTES / 1e9:g} GB.")


def check_unpacked(size: int) -> None:
    if size > MOST_UNPACKED_BYTES:
        raise InputError(f"it unpacks to more than the limit of {MOST_UNPACKED_BYTES / 1e9:g} GB.")


def check_archive(archive: zipfile.ZipFile) -> None:
    check_unpacked(sum(member.file_size for member in archive.infolist()))


def check_shape(rows: int, columns: int, most_cells: int = MOST_CELLS) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(f"it has {columns:,} columns, and the limit is {MOST_COLUMNS:,}.")
    if rows * columns > most_cells:
        raise InputError(f"it has {rows:,} rows of {columns:,} columns, and the limit is {most_cells:,} cells.")


@contextmanager
def refusing_damage(what: str) -> Iterator[None]:
    """Parsers of binary formats raise all kinds of error on a damaged file, and Rust's panic is no `Exception`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, Cancelled, KeyboardInterrupt, SystemExit):
        raise
    except MemoryError as error:
        raise InputError("it is damaged, or too large for this computer's memory.") from error
    except BaseException as error:
        raise InputError(f"it is damaged or incomplete, or is not {what}.") from error
