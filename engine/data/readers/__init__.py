"""Files to tables."""

import io
from pathlib import Path

import chardet
import pandas as pd

from engine.data.columns import as_factor, kind_of
from engine.errors import InputError


def read(path: str | Path) -> pd.DataFrame:
    """Read a CSV file into numeric and Categorical columns."""
    path = Path(path)
    try:
        data = path.read_bytes()
        found = chardet.detect(data, include_encodings=["utf-8", "utf-8-sig", "utf-16", "cp1252"], max_bytes=len(data))
        table = pd.read_csv(io.BytesIO(data), encoding=found["encoding"], keep_default_na=False, na_values=["", "NA"])
    except OSError as error:
        raise InputError(f"{path.name} could not be opened: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(f"{path.name} could not be read as a table: {error}") from error
    return pd.DataFrame(
        {name: values if kind_of(values) == "numeric" else as_factor(values) for name, values in table.items()}
    )
