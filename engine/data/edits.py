"""Edits of a data set's cells, rows and columns. Each returns a new data set that shares what is untouched."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.data.columns import unused_name
from engine.data.dataset import Dataset, Prepared
from engine.errors import InputError


def with_stored_columns(dataset: Dataset, prepared: Prepared, columns: pd.DataFrame) -> Dataset:
    """Add numbers, one for each row of the prepared table. Rows that steps removed get missing values."""
    if prepared.reshaped:
        raise InputError(
            "These values cannot be stored, because a step reshapes or collapses the rows. "
            "Save the prepared table and open it as a data set of its own."
        )
    if len(columns) != len(prepared.table):
        raise InputError("The data have changed since these values were computed. Run the analysis again.")
    raw = dataset.raw.copy(deep=False)
    for name, values in columns.items():
        stored = np.full(len(raw), np.nan)
        stored[prepared.table.index] = values.to_numpy(dtype=float, na_value=np.nan)
        raw[unused_name(str(name), {*raw.columns, *dataset.taken_names()})] = stored
    return replace(dataset, raw=raw)
