"""Edits of a data set's cells, rows and columns. Each returns a new data set that shares what is untouched."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.arrays import Floats, Integers
from engine.data.columns import as_factor, kind_of, level_name, natural_order, unused_name, with_columns
from engine.data.dataset import Dataset, Prepared
from engine.data.summary import MOST_LISTED_LEVELS
from engine.data.typed_numbers import IDENTIFIER, typed_number
from engine.data.variables import Settings
from engine.errors import InputError

BLANKS = ("", "NA")  # typed for a missing value


def with_cells(dataset: Dataset, rows: Integers, texts: Mapping[str, Sequence[str]]) -> Dataset:
    """Enter text at raw positions, by column name: a text for each row, or one for all. Rows are added as needed."""
    if (extra := rows.max(initial=-1) + 1 - len(dataset.raw)) > 0:
        dataset = with_rows_inserted(dataset, len(dataset.raw), extra)
    raw, recipe = dataset.raw.copy(deep=False), dataset.recipe
    for name, column_texts in texts.items():
        source = source_of(dataset, name)
        codes, distinct = pd.factorize(np.array(column_texts, dtype=object))
        typed = [text.strip() for text in distinct]
        settings = recipe.settings(source)
        raw[source] = _entered(raw[source], settings, rows, np.broadcast_to(codes, rows.shape), typed)
    return replace(dataset, raw=raw)


def source_of(dataset: Dataset, name: str) -> str:
    if name not in dataset.names:
        raise InputError(f'"{name}" is made by a preparation step. Change or remove that step instead.')
    return dataset.names[name]


def _entered(
    values: pd.Series, settings: Settings, rows: Integers, codes: Integers, typed: list[str]
) -> Floats | pd.Categorical:
    is_numeric = kind_of(values) == "numeric"
    is_new = is_numeric and settings.kind is None and bool(values.isna().all())
    if settings.kind_for(values) == "numeric" and not is_new:
        try:
            numbers = _numbers(typed)
        except InputError as error:
            raise InputError(
                f'{error} "{settings.shown_name}" is numeric; to enter text, make it nominal in the variable editor.'
            ) from error
        typed = _spelled(numbers)
    # What is shown is a label, so what is typed is one too.
    unlabelled = {label: level for level, label in reversed(settings.labels)}
    typed = [unlabelled.get(text, text) for text in typed]
    are_ids = is_new and any(map(IDENTIFIER.fullmatch, typed))
    is_exact = are_ids or settings.kind not in (None, "numeric")
    if is_numeric and (entered := _numbers_or_none(typed, is_exact=is_exact)) is not None:
        numbers = values.to_numpy(dtype=float, na_value=np.nan, copy=True)
        numbers[rows] = entered[codes]
        return numbers
    return _with_levels(as_factor(values), rows, codes, typed)


def _numbers(typed: list[str]) -> Floats:
    return np.array([np.nan if text in BLANKS else typed_number(text) for text in typed])


def _spelled(numbers: Floats) -> list[str]:
    return ["" if np.isnan(number) else level_name(number) for number in numbers]


def _numbers_or_none(typed: list[str], *, is_exact: bool) -> Floats | None:
    """With `is_exact`, a level such as "007" is no number, because it would be shown as 7."""
    try:
        numbers = _numbers(typed)
    except InputError:
        return None
    spelled = _spelled(numbers) if is_exact else typed
    return numbers if all(a in BLANKS or a == b for a, b in zip(typed, spelled, strict=True)) else None


def _with_levels(factor: pd.Categorical, rows: Integers, codes: Integers, typed: list[str]) -> pd.Categorical:
    wanted, levels = set(typed), np.asarray(factor.categories)
    places = {level: place for place, level in enumerate(levels) if level in wanted}
    new = [text for text in dict.fromkeys(typed) if text not in places and text not in BLANKS]
    places |= {text: len(levels) + index for index, text in enumerate(new)}
    changed = factor.codes.astype(np.int32)
    changed[rows] = np.array([places.get(text, -1) for text in typed])[codes]
    dtype = factor.dtype
    if new:
        # The public constructor hashes every level to check what is known here, that they are distinct.
        # With a million of them, that holds Python's lock long enough to stall the window. pandas is pinned.
        categories = factor.categories.astype("str").append(pd.Index(new, dtype="str"))
        dtype = pd.CategoricalDtype._from_fastpath(categories, factor.ordered)  # type: ignore[attr-defined]
    result = pd.Categorical.from_codes(changed, dtype=dtype, validate=False)
    may_sort = new and not factor.ordered and len(levels) + len(new) <= MOST_LISTED_LEVELS
    if may_sort and list(levels) == sorted(levels, key=natural_order):
        return result.reorder_categories(sorted([*levels, *new], key=natural_order))  # as if read from a file
    return result


def with_rows_inserted(dataset: Dataset, position: int, count: int) -> Dataset:
    raw = dataset.raw.reset_index(drop=True)
    rows = np.insert(np.arange(len(raw)), position, np.full(count, -1))  # there is no row -1, so it is blank
    return replace(dataset, raw=raw.reindex(rows).reset_index(drop=True))


def without_rows(dataset: Dataset, rows: Integers) -> Dataset:
    kept = np.ones(len(dataset.raw), dtype=bool)
    kept[rows] = False
    return replace(dataset, raw=dataset.raw[kept].reset_index(drop=True))


def _free_name(dataset: Dataset, wanted: str) -> str:
    """Free in the recipe too, whose settings may be waiting for a column of a later file."""
    waiting = (name for settings in dataset.recipe.variables for name in (settings.source, settings.name))
    return unused_name(wanted, {*dataset.raw.columns, *dataset.taken_names(), *waiting})


def with_column_inserted(dataset: Dataset, position: int, name: str = "column") -> Dataset:
    """It is empty, and takes the kind of what is first entered in it."""
    blank = np.full(len(dataset.raw), np.nan)
    return replace(dataset, raw=with_columns(dataset.raw, {_free_name(dataset, name): blank}, position))


def without_columns(dataset: Dataset, names: Sequence[str]) -> Dataset:
    sources, recipe = [source_of(dataset, name) for name in names], dataset.recipe
    for source in sources:
        recipe = recipe.with_settings(Settings(source))
    return replace(dataset, raw=dataset.raw.drop(columns=sources), recipe=recipe)


def with_block(dataset: Dataset, rows: Integers, names: Sequence[str], block: Sequence[Sequence[str]]) -> Dataset:
    """Enter columns of text. Those for which there is no name become new columns."""
    names = list(names)
    while len(names) < len(block):
        dataset = with_column_inserted(dataset, len(dataset.raw.columns))
        names.append(dataset.raw.columns[-1])
    return with_cells(dataset, rows, dict(zip(names, block, strict=True)))


def with_stored_columns(dataset: Dataset, prepared: Prepared, columns: pd.DataFrame) -> Dataset:
    """Add numbers, one for each row of the prepared table. Rows that steps removed get missing values."""
    if prepared.reshaped:
        raise InputError(
            "These values cannot be stored, because a step reshapes or collapses the rows. "
            "Save the prepared table and open it as a data set of its own."
        )
    if len(columns) != len(prepared.table):
        raise InputError("The data have changed since these values were computed. Run the analysis again.")
    for name, values in columns.items():
        stored = np.full(len(dataset.raw), np.nan)
        stored[prepared.table.index] = values.to_numpy(dtype=float, na_value=np.nan)
        dataset = replace(dataset, raw=with_columns(dataset.raw, {_free_name(dataset, str(name)): stored}))
    return dataset


def blank_table(rows: int = 20, columns: int = 3) -> pd.DataFrame:
    return pd.DataFrame({chr(ord("A") + index): np.full(rows, np.nan) for index in range(columns)})
