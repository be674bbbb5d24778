"""The files of SPSS, Stata, SAS, R and jamovi, which declare their own kinds and missing values."""

import bz2
import gzip
import io
import json
import lzma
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
from engine.data.readers.limits import check_archive, check_shape, check_unpacked, refusing_damage
from engine.data.readers.options import Reading, quoted
from engine.errors import InputError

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
            columns[name] = _labelled(name, values, labels, declared.variable_measure.get(original, ""), reading)
        return columns


def _plain(values: pd.Series) -> Floats | pd.Categorical:
    if isinstance(values.array, pd.Categorical):
        texts = Texts.coded(values.array.codes, [spelled(level) for level in values.array.categories])
        return factor(texts, {""}, sort=False, ordered=bool(values.array.ordered))
    if values.dtype.kind in "iuf" or values.isna().all():
        return values.to_numpy(dtype=float, na_value=np.nan)
    codes, found = pd.factorize(values)
    return factor(Texts.coded(codes, [spelled(value) for value in found.tolist()]), {""})


def _labelled(
    name: str, values: pd.Series, labels: Mapping[Any, str], measure: str, reading: Reading
) -> Floats | pd.Categorical:
    """Labelled values become levels in the order of their codes; a measurement with a few labels stays numeric."""
    if not labels:
        return _plain(values)
    codes, found = pd.factorize(values, sort=True)
    observed = found.tolist()
    known = [value for value in observed if value in labels]
    categorical = 2 * len(known) > len(observed) or (measure in ("nominal", "ordinal") and len(observed) <= 30)
    if not known or (values.dtype.kind in "iuf" and not categorical):
        if known:
            example = f"{level_name(known[-1])} = {quoted(labels[known[-1]])}"
            reading.doubt(f"{quoted(name)} was read as numbers, though some have labels, such as {example}.")
        return _plain(values)
    names = [clean(labels.get(value, "")) or spelled(value) for value in observed]
    uses = Counter(names)
    names = [
        f"{text} ({spelled(code)})" if uses[text] > 1 else text for text, code in zip(names, observed, strict=True)
    ]
    return factor(Texts.coded(codes, names), {""}, sort=False, ordered=measure == "ordinal")


def read_r(data: bytes, reading: Reading) -> Columns:
    """An rds file or a workspace. The library parses R's format and runs nothing."""
    import rdata

    def dates(unit: Any) -> Any:
        return lambda values, _: pd.to_datetime(np.ma.filled(np.ma.asarray(values, float), np.nan), unit=unit)

    def labelled(values: Any, attributes: Mapping[str, Any]) -> Any:
        codes = attributes.get("labels")
        names = codes.coords[codes.dims[0]].values.tolist() if hasattr(codes, "coords") else []
        labels = dict(zip(np.asarray(codes).tolist(), names, strict=True)) if names else {}
        return _labelled("A column", pd.Series(values), labels, "", reading)

    classes = {"Date": dates("D"), "POSIXct": dates("s"), "haven_labelled": labelled}
    with refusing_damage("an R data file"):
        data = _unpacked(data, reading)
        is_workspace = data.startswith(b"RD")
        parsed = rdata.parser.parse_data(data, extension=".rda" if is_workspace else ".rds")
        constructors = {**rdata.conversion.DEFAULT_CLASS_MAP, **classes}
        found = rdata.conversion.convert(parsed, constructors, default_encoding="utf-8")
        objects = found if isinstance(found, dict) else {"data": found}
        tables = {str(name): table for name, table in objects.items() if isinstance(table, pd.DataFrame)}
        if not tables:
            raise InputError("it holds no data frame.")
        reading.sheets = tuple(tables)
        table = tables[reading.choose_sheet(list(tables), "data frame")]
        check_shape(*table.shape)
        if table.index.dtype.kind not in "iu" and not all(str(name).isdecimal() for name in table.index):
            table = table.reset_index(names="row", allow_duplicates=True)
        names = unique_names(map(spelled, table.columns))
        return {name: _plain(values) for name, (_, values) in zip(names, table.items(), strict=True)}


def _unpacked(data: bytes, reading: Reading) -> bytes:
    openers: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}
    size = 0
    while opener := openers.get(data[:2]):
        with opener(io.BytesIO(data)) as stream:
            while block := stream.read(2**24):  # measured first, so that too much is never held in memory
                reading.progress.check()
                check_unpacked(size := size + len(block))
            stream.seek(0)
            data = stream.read()
    return data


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
