"""The files of SPSS, Stata, SAS and jamovi, which declare their own kinds and missing values."""

import io
import json
import operator
import re
import zipfile
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from engine.arrays import Floats
from engine.data.columns import level_name
from engine.data.readers.cells import Columns, Texts, clean, spelled, unique_names
from engine.data.readers.kinds import factor
from engine.data.readers.limits import check_archive, check_shape, refusing_damage
from engine.data.readers.options import Reading, quoted

READSTAT = {  # the library's function, and what the file should be
    ".sav": ("read_sav", "an SPSS file"),
    ".zsav": ("read_sav", "an SPSS file"),
    ".por": ("read_por", "an SPSS portable file"),
    ".dta": ("read_dta", "a Stata file"),
    ".sas7bdat": ("read_sas7bdat", "a SAS file"),
    ".xpt": ("read_xport", "a SAS transport file"),
}
_JAMOVI_MISSING = -(2**31)
_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}


def read_readstat(data: bytes, suffix: str, reading: Reading) -> Columns:
    import pyreadstat

    function, what = READSTAT[suffix]
    with refusing_damage(what):
        read = getattr(pyreadstat, function)
        _, declared = read(io.BytesIO(data), metadataonly=True)
        check_shape(declared.number_rows or 0, declared.number_columns)
        table, declared = read(io.BytesIO(data))
        columns: Columns = {}
        for name, (original, values) in zip(unique_names(map(spelled, table.columns)), table.items(), strict=True):
            reading.progress.check()
            labels = declared.variable_value_labels.get(original, {})
            columns[name] = labelled_column(name, values, labels, declared.variable_measure.get(original, ""), reading)
        return columns


def plain_column(values: pd.Series) -> Floats | pd.Categorical:
    if values.dtype.kind in "iuf" or values.isna().all():
        return values.to_numpy(dtype=float, na_value=np.nan)
    codes, found = pd.factorize(values)
    return factor(Texts.coded(codes, [spelled(value) for value in found.tolist()]), {""})


def labelled_column(
    name: str, values: pd.Series, labels: Mapping[Any, str], measure: str, reading: Reading
) -> Floats | pd.Categorical:
    """Labelled values become levels in the order of their codes; a measurement with a few labels stays numeric."""
    if not labels:
        return plain_column(values)
    codes, found = pd.factorize(values, sort=True)
    observed = found.tolist()
    known = [value for value in observed if value in labels]
    categorical = 2 * len(known) > len(observed) or (measure in ("nominal", "ordinal") and len(observed) <= 30)
    if not known or (values.dtype.kind in "iuf" and not categorical):
        if known:
            example = f"{level_name(known[-1])} = {quoted(labels[known[-1]])}"
            reading.doubt(f"{quoted(name)} was read as numbers, though some have labels, such as {example}.")
        return plain_column(values)
    names = [clean(labels.get(value, "")) or spelled(value) for value in observed]
    uses = Counter(names)
    names = [
        f"{text} ({spelled(code)})" if uses[text] > 1 else text for text, code in zip(names, observed, strict=True)
    ]
    return factor(Texts.coded(codes, names), {""}, sort=False, ordered=measure == "ordinal")


def read_jamovi(data: bytes, reading: Reading) -> Columns:
    """A zip of JSON descriptions and one block of numbers, column after column."""
    with refusing_damage("a jamovi file"), zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_archive(archive)
        members = archive.namelist()
        described = json.loads(archive.read("metadata.json"))["dataSet"]
        extras = json.loads(archive.read("xdata.json")) if "xdata.json" in members else {}
        strings = archive.read("strings.bin") if "strings.bin" in members else b""
        rows, fields = described["rowCount"], described["fields"]
        check_shape(rows, len(fields))
        columns: Columns = {}
        with archive.open("data.bin") as stream:
            for name, field in zip(unique_names(field["name"] for field in fields), fields, strict=True):
                reading.progress.check()
                dtype = np.dtype("<f8" if field["type"] == "number" else "<i4")
                numbers = np.frombuffer(stream.read(rows * dtype.itemsize), dtype, rows).astype(float)
                numbers[numbers == _JAMOVI_MISSING] = np.nan
                if field.get("columnType") == "Filter" and field.get("active", True) and (numbers == 0).any():
                    reading.doubt(f"jamovi's filter {quoted(name)} became a column. All rows were read.")
                labels = extras.get(field["name"], {}).get("labels", [])
                columns[name] = _jamovi_column(numbers, field, labels, strings)
        return columns


def _jamovi_column(
    numbers: Floats, field: dict[str, Any], labels: list[Any], strings: bytes
) -> Floats | pd.Categorical:
    absent = {""}
    for rule in field.get("missingValues", []):  # such as `== 99` or `== "refused"`
        if match := re.fullmatch(r"""\s*==\s*(["'])(.*)\1\s*""", rule):
            absent.add(match[2])
        elif match := re.fullmatch(r"\s*([=!<>]=?)\s*(-?[\d.]+)\s*", rule):
            if field.get("dataType") == "Text":
                absent.add(match[2])
            else:
                numbers[_COMPARISONS[match[1]](numbers, float(match[2]))] = np.nan
    codes, found = pd.factorize(numbers)
    if field["type"] == "string":
        texts = [strings[int(start) : strings.index(b"\0", int(start))].decode() for start in found]
        return factor(Texts.coded(codes, texts), absent)
    if not labels or field.get("measureType") == "Continuous":
        return numbers
    names = {float(label[0]): str(label[1]) for label in labels}
    names |= {code: level_name(code) for code in found.tolist() if code not in names}
    texts_of_codes = Texts.coded(pd.Index(list(names)).get_indexer(pd.Index(numbers)), list(names.values()))
    return factor(texts_of_codes, absent, sort=False, ordered=field.get("measureType") == "Ordinal")
