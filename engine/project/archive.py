"""The project file: a zip of JSON and plain arrays. Opening one runs nothing that it holds."""

import json
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
import pandas as pd

import engine
from engine.analyses import analysis_from_json
from engine.data.columns import as_factor, kind_of
from engine.data.dataset import Dataset
from engine.data.readers.limits import refusing_damage
from engine.data.recipe import recipe_from_json
from engine.errors import InputError
from engine.files import replacing
from engine.progress import Progress
from engine.project.snapshot import Entry, KeyedResult, Project
from engine.results.blocks import Result
from engine.results.figure_edits import FigureEdits
from engine.results.plain import with_finite_numbers

SUFFIX = ".logitlab"
FORMAT = 1  # raise it when an older program could misread a newer file
MANIFEST = "project.json"
MOST_UNPACKED_BYTES = 16 * 10**9
MOST_JSON_BYTES = 10**9  # of one member
BLOCK_BYTES = 2**22

Results = Mapping[str, KeyedResult]  # by entry


class _Column(msgspec.Struct):
    name: str
    kind: Literal["nominal", "ordinal", "numeric"]
    dtype: Literal["<f8", "<i8", "<i4", "<i2", "|i1"]  # of the numbers, or of the codes of the levels


class _Dataset(msgspec.Struct):
    id: str
    name: str
    rows: int
    columns: list[_Column]
    recipe: dict[str, Any]
    source: dict[str, Any]


class _Entry(msgspec.Struct):
    id: str
    dataset_id: str
    analysis: dict[str, Any]
    name: str
    notes: str
    result_key: str | None
    figures: tuple[FigureEdits, ...] = ()


class _Manifest(msgspec.Struct):
    format: int
    written_by: str
    datasets: list[_Dataset]
    entries: list[_Entry]


def save_project(project: Project, results: Results, path: Path, progress: Progress, *, compress: bool = True) -> None:
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with replacing(path) as sibling, zipfile.ZipFile(sibling, "w", method, compresslevel=1) as archive:
        datasets = [
            _write_dataset(archive, f"data/{at}", dataset, progress)
            for at, dataset in enumerate(project.datasets.values())
        ]
        entries = []
        for at, entry in enumerate(project.entries.values()):
            progress.check()
            keyed = results.get(entry.id)
            if keyed:
                _write_json(archive, f"results/{at}.json", _finite(keyed.result))
            options, key = entry.analysis.to_json(), keyed.key if keyed else None
            entries.append(_Entry(entry.id, entry.dataset_id, options, entry.name, entry.notes, key, entry.figures))
        manifest = _Manifest(FORMAT, f"LogitLab {engine.__version__}", datasets, entries)
        _write_json(archive, MANIFEST, _finite(manifest))
        # A file that could not be opened again must not replace one that can.
        for stored in _plain(entries):
            analysis_from_json(stored["analysis"])
        for stored in _plain(datasets):
            recipe_from_json(stored["recipe"])
        if excess := _excess(archive):
            raise InputError(f"{path.name} could not be saved: {excess}")
        progress.check()


def load_project(path: Path, progress: Progress) -> tuple[Project, dict[str, KeyedResult]]:
    try:
        with path.open("rb") as stream, refusing_damage("a LogitLab project"), zipfile.ZipFile(stream) as archive:
            return _read_project(archive, progress)
    except OSError as error:
        raise InputError(f"{path.name} could not be opened: {error.strerror or error}.") from error
    except InputError as error:
        raise InputError(f"{path.name} could not be opened: {str(error)[:1].lower()}{str(error)[1:]}") from error


def _excess(archive: zipfile.ZipFile) -> str:
    members = archive.infolist()
    if sum(member.file_size for member in members) > MOST_UNPACKED_BYTES:
        return f"it unpacks to more than the limit of {MOST_UNPACKED_BYTES / 1e9:g} GB."
    if any(member.filename.endswith(".json") and member.file_size > MOST_JSON_BYTES for member in members):
        return f"one column or result holds more than the limit of {MOST_JSON_BYTES / 1e9:g} GB of text."
    return ""


def _plain(value: Any) -> Any:
    return msgspec.to_builtins(value, enc_hook=lambda array: array.tolist())


def _finite(value: Any) -> Any:
    return with_finite_numbers(_plain(value), lambda number: {"$float": repr(float(number))})


def _write_json(archive: zipfile.ZipFile, member: str, value: Any) -> None:
    archive.writestr(member, json.dumps(value, allow_nan=False, separators=(",", ":")))


def _read_json(archive: zipfile.ZipFile, member: str) -> Any:
    def restored(value: dict[str, Any]) -> Any:
        return float(value["$float"]) if list(value) == ["$float"] else value

    return json.loads(archive.read(member), object_hook=restored)


def _write_dataset(archive: zipfile.ZipFile, folder: str, dataset: Dataset, progress: Progress) -> _Dataset:
    columns = []
    for at, (name, values) in enumerate(dataset.raw.items()):
        kind = kind_of(values)
        if kind != "numeric":
            factor = as_factor(values)
            _write_json(archive, f"{folder}/{at}.json", factor.categories.tolist())
            array = factor.codes.astype(factor.codes.dtype.newbyteorder("<"), copy=False)
        elif values.dtype == np.int64:
            array = values.to_numpy(dtype="<i8")
        else:
            array = values.to_numpy(dtype="<f8", na_value=np.nan)
        raw = np.ascontiguousarray(array).view(np.uint8)
        with archive.open(f"{folder}/{at}.bin", "w", force_zip64=len(raw) > 2**30) as stream:
            for start in range(0, len(raw), BLOCK_BYTES):
                progress.report(f"Saving {dataset.name}", (at + start / len(raw)) / len(dataset.raw.columns))
                stream.write(raw[start : start + BLOCK_BYTES].data)
        dtype: Any = array.dtype.str
        columns.append(_Column(str(name), kind, dtype))
    return _Dataset(dataset.id, dataset.name, len(dataset.raw), columns, dataset.recipe.to_json(), dataset.source)


def _read_project(archive: zipfile.ZipFile, progress: Progress) -> tuple[Project, dict[str, KeyedResult]]:
    if excess := _excess(archive):
        raise InputError(excess)
    plain = _read_json(archive, MANIFEST)
    if plain["format"] > FORMAT:
        raise InputError(
            f"it was saved by a newer version of LogitLab, in format {plain['format']}. "
            f"This version reads format {FORMAT}. Install the newer one."
        )
    manifest = msgspec.convert(plain, _Manifest)
    datasets = {
        stored.id: _read_dataset(archive, f"data/{at}", stored, progress) for at, stored in enumerate(manifest.datasets)
    }
    entries, results = {}, {}
    for at, stored in enumerate(manifest.entries):
        progress.check()
        dataset, analysis = datasets[stored.dataset_id], analysis_from_json(stored.analysis)
        entries[stored.id] = Entry(stored.id, dataset.id, analysis, stored.name, stored.notes, stored.figures)
        if stored.result_key is not None:
            with suppress(msgspec.ValidationError):  # a result can be made again, and must not cost the project
                result = msgspec.convert(_read_json(archive, f"results/{at}.json"), Result)
                results[stored.id] = KeyedResult(stored.result_key, result)
    if len(datasets) < len(manifest.datasets) or len(entries) < len(manifest.entries):
        raise ValueError("an id is repeated")
    return Project(datasets, entries), results


def _read_dataset(archive: zipfile.ZipFile, folder: str, stored: _Dataset, progress: Progress) -> Dataset:
    columns: dict[str, Any] = {}
    for at, column in enumerate(stored.columns):
        progress.report(f"Opening {stored.name}", at / len(stored.columns))
        array = np.frombuffer(archive.read(f"{folder}/{at}.bin"), column.dtype)
        if len(array) != stored.rows or column.name in columns:
            raise ValueError("the columns do not form a table")
        if column.kind == "numeric":
            columns[column.name] = array.copy()
        else:
            levels = msgspec.convert(_read_json(archive, f"{folder}/{at}.json"), list[str])
            dtype = pd.CategoricalDtype(pd.Index(levels, dtype="str"), ordered=column.kind == "ordinal")
            columns[column.name] = pd.Categorical.from_codes(array.copy(), dtype=dtype)
    raw = pd.DataFrame(columns, index=pd.RangeIndex(stored.rows), copy=False)
    return Dataset(stored.id, stored.name, raw, recipe_from_json(stored.recipe), stored.source)
