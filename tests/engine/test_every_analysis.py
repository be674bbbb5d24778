"""What holds for every analysis in the registry, so that a new one is covered without editing this file."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import engine
from engine.analyses import analysis_from_json, registry
from engine.analyses.r_code.script import r_script
from engine.data.columns import kind_of
from engine.errors import Cancelled, InputError
from engine.progress import Progress
from engine.results.blocks import Table
from engine.results.plain import as_text, report_json
from engine.results.report import Report, Section

every_analysis = pytest.mark.parametrize("kind", registry().values(), ids=list(registry()))


@every_analysis
def test_options_survive_json(kind):
    for analysis in (kind(), kind.demonstration()[1]):
        assert analysis_from_json(json.loads(json.dumps(analysis.to_json()))) == analysis


@every_analysis
def test_renaming_columns_changes_no_number(kind):
    def numbers(result):
        tables = (block for block in result.blocks if isinstance(block, Table))
        return [cell for table in tables for row in table.rows for cell in row if isinstance(cell, int | float)]

    table, analysis = kind.demonstration()
    before = table.copy()
    result = analysis.run(table, Progress())
    pd.testing.assert_frame_equal(table, before)
    assert result.methods and result.write_up
    assert json.loads(report_json(Report((Section(result),))))["title"] in as_text(result)
    # Only the columns that it names are there, or its result could go out of date unnoticed.
    names = {name: f"`{name} <b>×</b> 名" for name in analysis.columns()}
    for old, new in names.items():
        analysis = analysis.renamed(old, new)
    renamed = analysis.run(table[list(names)].rename(columns=names), Progress())
    assert numbers(renamed) == pytest.approx(numbers(result), nan_ok=True)


@every_analysis
def test_every_page_speaks_alike(kind):
    table, analysis = kind.demonstration()
    result = analysis.run(table, Progress())
    for block in (block for block in result.blocks if isinstance(block, Table)):
        names = [heading.name for heading in block.headings]
        assert not any("95%" in name for name in names), block.title
        assert ("Lower" in names) == ("Lower and Upper are the 95%" in block.note), block.title
    assert result.methods.startswith("We ") and result.methods.endswith(f"LogitLab {engine.__version__}.")
    assert "X²" not in result.write_up and not re.search(r"CI [^[]", result.write_up)


@every_analysis
def test_it_can_be_cancelled(kind):
    table, analysis = kind.demonstration()
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        analysis.run(table, progress)


@every_analysis
def test_an_r_script_names_a_column_that_is_gone(kind):
    table, analysis = kind.demonstration()
    for name in analysis.columns():
        with pytest.raises(InputError, match=name):
            r_script(analysis, table.drop(columns=name), Progress())


def degenerate(table, columns):
    yield "no rows", table.iloc[:0]
    yield "one row", table.iloc[:1]
    yield "two rows", table.iloc[:2]
    for name in columns:
        values = table[name]
        yield f"{name} absent", table.drop(columns=name)
        yield f"{name} missing", table.assign(**{name: values.where(np.zeros(len(table), bool))})
        yield f"{name} constant", table.assign(**{name: values.iloc[np.zeros(len(table), int)].array})
        yield f"{name} an id", table.assign(**{name: pd.Categorical([f"id{row}" for row in range(len(table))])})
        for extreme in (np.inf, 1e300, -1.5):
            numbers = (values if kind_of(values) == "numeric" else values.cat.codes).to_numpy(float, copy=True)
            numbers[0] = extreme
            yield f"{name} has {extreme}", table.assign(**{name: numbers})


class Impatient(Progress):
    """Lets a long resampling run start, and then cancels it."""

    checks = 0

    def check(self):
        self.checks += 1
        if self.checks > 1500:
            raise Cancelled


@every_analysis
def test_degenerate_data_give_an_answer_or_a_message(kind):
    table, analysis = kind.demonstration()
    for what, data in degenerate(table.iloc[:160], analysis.columns()):
        try:
            result = analysis.run(data, Impatient())
        except InputError as error:
            assert len(str(error).split()) > 3, what
        except Cancelled:
            pass
        except Exception as error:
            raise AssertionError(what) from error
        else:
            assert " nan" not in as_text(result), what
