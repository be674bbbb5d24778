"""Files shaped like real exports, each with what it must read as."""

import json
from pathlib import Path

import pandas as pd
import pytest

import engine

FILES = Path(__file__).parents[2] / "files"
EXPECTED = json.loads((FILES / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_export(name):
    expected = EXPECTED[name]
    if "message_names" in expected:
        with pytest.raises(engine.InputError) as refusal:
            engine.read(FILES / name)
        assert all(part in str(refusal.value) for part in expected["message_names"])
        return
    table = engine.read(FILES / name)
    names = expected["columns"] + ["file"] * (FILES / name).is_dir()
    assert len(table) == expected["rows"] and table.columns.is_unique and all(table.columns)
    assert [want and got for want, got in zip(names, table.columns, strict=True)] == names
    for _, values in table.items():
        assert values.dtype == float or all(isinstance(level, str) for level in values.cat.categories)
    for column, kind in expected["kinds"].items():
        assert isinstance(table[column].dtype, pd.CategoricalDtype) == (kind == "categorical"), column
    assert {column: table[column].isna().sum() for column in expected["missing"]} == expected["missing"]
    for column, levels in expected["levels"].items():
        assert set(table[column].dropna()) == set(levels)
    for column, total in expected["sum"].items():
        assert table[column].sum() == pytest.approx(total, abs=1e-6, rel=0)


def test_declared_orders_of_levels_are_kept():
    rating = engine.read(FILES / "r_frame.rds")["rating"]
    assert rating.cat.ordered and list(rating.cat.categories) == ["None", "mild", "moderate", "severe"]
    confidence = engine.read(FILES / "jamovi.omv")["confidence"]
    assert confidence.cat.ordered and list(confidence.cat.categories) == ["low", "medium", "high"]
    assert list(engine.read(FILES / "spss.sav")["arm"].cat.categories) == ["None", "Leaflet", "Phone call"]


def test_questions_can_be_answered():
    assert engine.read(FILES / "ambiguous_comma.txt", decimal=",")["frequency"][0] == 8.514
    assert engine.read(FILES / "ambiguous_comma.txt", decimal=".")["frequency"][0] == 8514
    before, after = (engine.read(FILES / "ambiguous_sheets.xlsx", sheet=name) for name in ("Pretest", "Posttest"))
    assert not before.equals(after)
    kept, cut = (engine.read(FILES / "broken_extra_field.csv", uneven=way) for way in ("fill", "skip"))
    assert kept.shape == (len(cut) + 1, 5) and cut["rt"].dtype == float


@pytest.mark.parametrize("path", sorted((FILES.parent / "reference/data").glob("*.csv")), ids=lambda path: path.stem)
def test_clean_files_read_as_pandas_reads_them(path):
    table, plain = engine.read(path), pd.read_csv(path, dtype=str, keep_default_na=False, na_values=["", "NA"])
    assert table.shape == plain.shape
    for name, values in table.items():
        assert values.astype(float if values.dtype == float else "str").equals(
            plain[name].astype(float if values.dtype == float else "str")
        )


def test_an_old_excel_file():
    assert engine.read(FILES / "more/workbook_title.xls").equals(engine.read(FILES / "workbook_title.xlsx"))


def test_a_workspace_with_models_functions_and_unusual_columns(caplog):
    table = engine.read(FILES / "more/workspace.RData")
    assert table.pop("day").dropna().tolist() == ["2024-01-31"] and '"nested" was left out' in caplog.text
    assert table.to_dict("list") == {"row": ["x", "y"], "said": ["é", "NA"], "agreed": ["yes", "no"], "scaled": [-1, 1]}
