import zipfile

import numpy as np
import pandas as pd
import pytest

import engine
from engine.data.writers import write_table
from engine.errors import Cancelled
from engine.progress import Progress

TABLE = pd.DataFrame(
    {
        "subject": pd.Categorical(["007", "7", None]),
        "said": pd.Categorical(['"no", she said', "Größe\n声调", "None"]),
        "rt": [0.1234567890123, np.nan, -1e-20],
    }
)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".sav"])
def test_a_table_reads_back(tmp_path, suffix):
    write_table(TABLE, tmp_path / f"out{suffix}")
    pd.testing.assert_frame_equal(engine.read(tmp_path / f"out{suffix}"), TABLE, check_exact=True)


def test_text_never_becomes_a_formula(tmp_path):
    table = pd.DataFrame({"=name": pd.Categorical(["=1+1", "@A1", "-2+3", "-2", "+"]), "n": [-1.0, 2, 3, 4, 5]})
    write_table(table, tmp_path / "out.csv")
    lines = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
    assert lines == ["'=name,n", "'=1+1,-1", "'@A1,2", "'-2+3,3", "-2,4", "+,5"]
    write_table(table, tmp_path / "out.xlsx")
    assert b"<f>" not in zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml")
    for suffix in (".csv", ".xlsx"):
        assert engine.read(tmp_path / f"out{suffix}").to_dict("list") == table.to_dict("list")


def test_spss_gets_legal_names_and_the_order_of_levels(tmp_path):
    rating = pd.Categorical(["high", "low"], ["low", "high"], ordered=True)
    table = pd.DataFrame({"1st rating": rating, "by": [1.0, 2], "RT (ms)": [1.0, 2], "rt ms": [1.0, 2]})
    write_table(table, tmp_path / "out.sav")
    found = engine.read(tmp_path / "out.sav")
    assert list(found.columns) == ["v1st_rating", "vby", "RT_ms", "rt_ms_2"]
    assert found["v1st_rating"].array.equals(rating)


def test_a_refused_or_cancelled_save_leaves_the_old_file(tmp_path):
    (path := tmp_path / "out.xlsx").write_text("old")
    with pytest.raises(engine.InputError, match="Save as CSV"):
        write_table(pd.DataFrame({"n": np.zeros(2**20)}), path)
    (progress := Progress()).cancel()
    with pytest.raises(Cancelled):
        write_table(TABLE, path, progress)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]
