"""R's rds files and workspaces. The library parses their format, and runs nothing."""

import bz2
import gzip
import io
import lzma
from typing import Any

import numpy as np
import pandas as pd

from engine.arrays import Floats
from engine.data.readers.cells import Columns, Texts, spelled, unique_names
from engine.data.readers.kinds import factor
from engine.data.readers.limits import check_shape, check_unpacked, refusing_damage
from engine.data.readers.options import Reading, quoted
from engine.data.readers.packages import labelled_column, plain_column
from engine.errors import InputError


def read_r(data: bytes, reading: Reading) -> Columns:
    """Only the chosen data frame is converted, since a workspace also holds models and functions."""
    import rdata

    with refusing_damage("an R data file"):
        data = _unpacked(data, reading)
        is_workspace = data.startswith(b"RD")
        parsed = rdata.parser.parse_data(data, extension=".rda" if is_workspace else ".rds")
        encoding = parsed.extra.encoding or "utf-8"
        convert: Any = rdata.conversion.SimpleConverter(default_encoding=encoding).convert

        def attribute(node: Any, name: str) -> list[Any]:
            found = _pairs(node.attributes).get(name)
            return [] if found is None else np.asarray(convert(found)).tolist()

        objects = _pairs(parsed.object) if is_workspace else {"data": parsed.object}
        if not is_workspace and parsed.object.info.type.name == "VEC" and not attribute(parsed.object, "class"):
            objects = dict(zip(attribute(parsed.object, "names"), parsed.object.value, strict=False))
        frames = {name: node for name, node in objects.items() if "data.frame" in attribute(node, "class")}
        if not frames:
            raise InputError("it holds no data frame.")
        reading.sheets = tuple(frames)
        frame = frames[reading.choose_sheet(list(frames), "data frame")]
        check_shape(1, len(frame.value))
        found: list[tuple[str, Floats | pd.Categorical]] = []
        row_names = _pairs(frame.attributes)["row.names"]
        if row_names.info.type.name == "STR" and not all(name.isdecimal() for name in convert(row_names).tolist()):
            found.append(("row", plain_column(pd.Series(convert(row_names)))))
        for name, node in zip(map(spelled, attribute(frame, "names")), frame.value, strict=True):
            reading.progress.check()
            if node.info.type.name not in ("LGL", "INT", "REAL", "STR") or attribute(node, "dim")[1:] not in ([], [1]):
                reading.doubt(f"{quoted(name)} was left out: it holds more than one value in a row.")
                continue
            classes, codes = attribute(node, "class"), _pairs(node.attributes).get("labels")
            if "factor" in classes:  # the library cannot convert one that has NA as a level
                levels = Texts.coded(
                    np.nan_to_num(_vector(node.value)).astype(int) - 1,
                    [spelled(level) for level in attribute(node, "levels")],
                )
                found.append((name, factor(levels, {""}, sort=False, ordered="ordered" in classes)))
                continue
            values = pd.Series(_vector(convert(node)))
            if "Date" in classes or "POSIXct" in classes:
                values = pd.to_datetime(values, unit="D" if "Date" in classes else "s")
            elif "integer64" in classes:  # whole numbers that are stored in the bits of floats
                whole = values.to_numpy().view(np.int64).tolist()
                values = pd.Series([None if number == -(2**63) else str(number) for number in whole])
            labels = (
                {} if codes is None else dict(zip(_vector(convert(codes)), attribute(codes, "names"), strict=False))
            )
            found.append((name, labelled_column(name, values, labels, "", reading)))
        if len({len(values) for _, values in found}) > 1:
            raise ValueError("the columns differ in length")
        return dict(zip(unique_names(name for name, _ in found), (values for _, values in found), strict=True))


def _vector(values: Any) -> Any:
    array: Any = np.ma.asarray(getattr(values, "values", values)).ravel()  # named vectors come as xarray's
    if array.dtype.kind in "if":
        return array.astype(float).filled(np.nan)
    return np.array(array.tolist(), dtype=object)


def _pairs(node: Any) -> dict[str, Any]:
    """R keeps attributes, and the objects of a workspace, in a linked list."""
    found = {}
    while node is not None and node.info.type.name == "LIST":
        symbol = node.tag.referenced_object or node.tag
        found[symbol.value.value.decode(errors="replace")], node = node.value
    return found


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
