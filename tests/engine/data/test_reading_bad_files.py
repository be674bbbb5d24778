"""Damaged, odd and oversized files get one InputError."""

import gzip
import io
import os
import random
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.data.readers import attempt, limits
from engine.data.readers.options import ReadOptions
from engine.progress import Progress

FILES = Path(__file__).parents[2] / "files"
SAMPLES = [path for path in sorted(FILES.glob("*.*")) if path.suffix not in ("", ".md", ".json")]
PIECES = [*',;\t\n\r" .#0-1a\0é', "1,250", "NA", "Total", "sep=", "007", "１", "1e999", '[{"', "# 1. ", "0,5"]


def mangled(data, rng):
    """Inside a zip or a gzip too, whose checksum would otherwise catch every change."""
    if data.startswith(b"\x1f\x8b") and rng.random() < 0.8:
        return gzip.compress(mangled(gzip.decompress(data), rng))
    if zipfile.is_zipfile(io.BytesIO(data)) and rng.random() < 0.8:
        with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
            victim = rng.choice(old.namelist())
            for name in old.namelist():
                new.writestr(name, mangled(old.read(name), rng) if name == victim else old.read(name))
        return out.getvalue()
    for _ in range(rng.randint(1, 3)):
        at, piece = rng.randrange(len(data) + 1), rng.choice([rng.randbytes(1), rng.choice(PIECES).encode()])
        data = data[:at] + piece + data[at + rng.choice([0, 1, 1, len(piece), 40, len(data)]) :]
    return data


def assert_is_a_table(table):
    assert len(table) and table.columns.is_unique and all(table.columns)
    assert all(values.dtype == float or values.cat.categories.dtype == "str" for _, values in table.items())


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_a_mangled_file_is_read_or_refused(sample, tmp_path):
    rng, path = random.Random(sample.name), tmp_path / sample.name
    for _ in range(15):
        path.write_bytes(mangled(sample.read_bytes(), rng))
        with suppress(engine.InputError):
            assert_is_a_table(engine.read(path))


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([*PIECES, "\n", "\n", ",", ","]), max_size=40).map("".join),
    st.builds(
        ReadOptions,
        header_row=st.sampled_from([None, None, 0, 2]),
        rows_under_header=st.sampled_from([None, None, 2]),
        separator=st.sampled_from(["", "", " ", ",", "none"]),
        decimal=st.sampled_from(["", ","]),
        uneven=st.sampled_from(["ask", "fill", "skip"]),
        numeric=st.sampled_from([(), ("a", "column 1")]),
    ),
)
def test_any_text_with_any_options_is_read_or_refused(text, options):
    reading = attempt(text, options, Progress())
    if reading.refusal is None:
        assert_is_a_table(reading.table)


@pytest.mark.parametrize("name", ["absent.csv", "empty.csv", "empty.sav", "folder"])
def test_nothing_to_read(tmp_path, name):
    (tmp_path / "folder").mkdir()
    if name.startswith("empty"):
        (tmp_path / name).touch()
    with pytest.raises(engine.InputError, match=name):
        engine.read(tmp_path / name)


def test_limits(tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(limits.MOST_BYTES + 1)
    (tmp_path / "wide.csv").write_text(("a," * limits.MOST_COLUMNS + "a\n") * 2)
    with xlsxwriter.Workbook(tmp_path / "stray.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "name")
        sheet.write("XFD1048576", 1)
    for name in ("huge.csv", "wide.csv", "stray.xlsx"):
        with pytest.raises(engine.InputError, match="the limit is"):
            engine.read(tmp_path / name)
    monkeypatch.setattr(limits, "MOST_UNPACKED_BYTES", 500)
    for name in ("counts.ods", "jamovi.omv", "r_frame.rds"):
        with pytest.raises(engine.InputError, match="unpacks to more"):
            engine.read(FILES / name)


def test_a_label_merged_down_rows_belongs_to_each(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "merged.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B2", ["arm", "n"])
        sheet.merge_range("B3:B4", "drug")
        sheet.write_column("C3", [1.234, "2,5"])
    assert engine.read(tmp_path / "merged.xlsx").to_dict("list") == {"arm": ["drug", "drug"], "n": [1.234, 2.5]}


@pytest.mark.skipif(sys.platform != "linux", reason="only the Linux build of the library is known to crash on it")
def test_a_file_that_crashes_its_library_is_refused(tmp_path):
    data = bytearray((FILES / "spss.sav").read_bytes())
    data[620] = 0  # ends a set of value labels too early
    (tmp_path / "crash.sav").write_bytes(data)
    with pytest.raises(engine.InputError, match="damaged"):
        engine.read(tmp_path / "crash.sav")
    assert len(engine.read(FILES / "spss.sav")) == 24


def test_a_script_that_reads_spss_runs_once(tmp_path):
    (script := tmp_path / "script.py").write_text(
        f"import engine\nprint(len(engine.read({str(FILES / 'spss.sav')!r})))"
    )
    environment = os.environ | {"PYTHONPATH": str(FILES.parents[1])}
    assert subprocess.check_output([sys.executable, script], env=environment, text=True) == "24\n"
