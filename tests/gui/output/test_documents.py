"""What each format holds, read back by other parsers."""

import re
import shutil
import subprocess
import zipfile

import docx
import lxml.html
import numpy as np
import pytest
from python_calamine import CalamineWorkbook

import engine
from engine.errors import Cancelled, InputError
from engine.progress import Progress
from engine.results.blocks import Result, make_table
from engine.results.export import write_report
from engine.results.formats import format_rows
from engine.results.markup import as_latex, as_markdown
from engine.results.paper import TEXT_WIDTH_MM, pieces
from engine.results.report import Report, Section
from engine.results.typography import on_screen, printable, runs
from engine.results.web import table_clipping
from gui.output.clipboard import clipping_of
from gui.output.exporting import FORMATS, export_report, export_result
from tests.gui.output.gallery import LABELS, awkward_result

RESULT = awkward_result()
TABLE = RESULT.blocks[2]
SHOWN = [[printable(text) for text in row] for row in format_rows(TABLE)]
REPORT = Report((Section(RESULT, "", "My <notes>", "trials", ("Dropped 40 fillers.",), outdated=True),), "Study")


def cells_of(path):
    return CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()


def text_of(path):
    if path.suffix == ".docx":
        document = docx.Document(path)
        return " ".join(each.text for each in [*document.paragraphs, *document.sections[0].footer.paragraphs])
    if path.suffix == ".xlsx":
        return str(cells_of(path))
    if path.suffix == ".pdf":
        if not shutil.which("pdftotext"):
            pytest.skip("pdftotext is not installed")
        return subprocess.run(["pdftotext", path, "-"], capture_output=True, encoding="utf-8", check=True).stdout
    text = path.read_text(encoding="utf-8")
    return lxml.html.fromstring(text).text_content() if path.suffix == ".html" else text


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_holds_the_notes_exclusions_mark_and_version(qapp, tmp_path, suffix):
    export_report(REPORT, tmp_path / f"report{suffix}")
    text = " ".join(text_of(tmp_path / f"report{suffix}").split())
    for wanted in ("My <notes>", "Dropped 40 fillers.", engine.__version__, "About <b>x</b>", "It differed"):
        assert wanted in text
    assert '"out_of_date": true' in text or "Out of date" in text


def test_word_has_a_real_table_and_the_figure(qapp, tmp_path):
    export_result(RESULT, tmp_path / "report.docx")
    document = docx.Document(tmp_path / "report.docx")
    assert [[cell.text for cell in row.cells] for row in document.tables[0].rows][1:] == SHOWN
    assert document.inline_shapes[0].width.mm == pytest.approx(155)


def test_html_is_self_contained_and_labels_are_not_markup(qapp, tmp_path):
    export_result(RESULT, tmp_path / "report.html")
    page = lxml.html.fromstring((tmp_path / "report.html").read_text(encoding="utf-8"))
    for root in page, lxml.html.fromstring(table_clipping(TABLE)):
        assert [[cell.text for cell in row] for row in root.xpath("//tbody/tr")] == SHOWN
    assert [link[:18] for *_, link, _ in page.iterlinks()] == ["data:image/svg+xml"]


def test_spreadsheets_get_unrounded_numbers_and_no_formulas(qapp, tmp_path):
    sly = make_table("More", {"Level": "text"}, [["<r><t>x</t></r>"], ["{=1+1}"], ["http://a.example"]])
    export_result(Result("a/b: [c]?", "", (TABLE, sly)), tmp_path / "report.xlsx")
    rows = {row[0]: row for row in cells_of(tmp_path / "report.xlsx")}
    assert rows["=1+1"][1:4] == [1000, -1.23456789, 0.0312]
    assert {*map(printable, LABELS), *sly.column("Level")} <= set(rows)
    assert not re.search(
        b"<f[ >]|hyperlink", zipfile.ZipFile(tmp_path / "report.xlsx").read("xl/worksheets/sheet1.xml")
    )
    assert "\n'=1+1\t1000\t-1.235\t.031\n" in clipping_of(TABLE)["text/plain"]


def test_a_spreadsheet_row_is_tall_enough_for_its_label(qapp, tmp_path):
    table = make_table("Terms", {"Term": "text", "b": "number"}, [["a long label " * 8, 1.0]])
    export_result(Result("Title", "", (table,)), tmp_path / "report.xlsx")
    sheet = zipfile.ZipFile(tmp_path / "report.xlsx").read("xl/worksheets/sheet1.xml")
    assert float(re.search(rb'<row r="5"[^>]* ht="([\d.]+)"', sheet)[1]) >= 3 * 15


def test_a_line_on_screen_does_not_break_inside_a_statistic():
    assert on_screen('a = "b" (95% CI 1 to 2; p < .001)').split(" ")[3:] == [
        "(95%\xa0CI",
        "1",
        "to",
        "2;",
        "p\xa0<\xa0.001)",
    ]


def test_latex_and_markdown_escape_what_is_special_to_them():
    latex, markdown = as_latex(TABLE), as_markdown(TABLE)
    assert r"50\% \& up\_ & 2,000 & $-$2.469 & --- \\" in latex and r"$<$b$>$x$<$/b$>$" in latex
    assert r"a$|$b\textbackslash{}c \{\$\#\textasciicircum{}\textasciitilde{}\}" in latex and "LuaLaTeX" in latex
    assert r"| \<b\>x\</b\> | 0 | 0.000 | \< .001 |" in markdown
    assert {len(re.findall(r"(?<!\\)\|", line)) for line in markdown.splitlines() if line.startswith("|")} == {5}


def test_only_statistical_symbols_are_italic():
    found = runs('F(1, 23) = 4.1, p < .001, for d = "a" and top = 3')
    assert [text for text, italic in found if italic] == ["F", "p"]


@pytest.mark.parametrize("seed", range(20))
def test_any_table_fits_the_page_and_loses_no_column(seed):
    random = np.random.default_rng(seed)
    count = random.integers(1, 40)
    headings = {"Label": "text"} | {f"{'w' * random.integers(1, 30)} {j}": "number" for j in range(count)}
    table = make_table("", headings, [["x" * random.integers(1, 200), *10 ** random.uniform(-5, 12, count)]])
    found = pieces(table, format_rows(table))
    assert all(sum(piece.widths_mm) <= TEXT_WIDTH_MM + 1e-6 and piece.columns[0] == 0 for piece in found)
    assert [j for piece in found for j in piece.columns[1:]] == list(range(1, count + 1))


@pytest.mark.parametrize("suffix", FORMATS)
def test_long_wide_and_empty_tables_are_written(qapp, tmp_path, suffix):
    wide = make_table("Wide", {f"c{j}": "number" for j in range(25)}, np.arange(1750.0).reshape(70, 25))
    export_result(Result("", "", (wide, make_table("Empty", {"a": "text"}, []))), tmp_path / f"report{suffix}")
    assert "Empty" in text_of(tmp_path / f"report{suffix}")


def test_a_refused_or_cancelled_export_changes_nothing(tmp_path):
    with pytest.raises(InputError, match="must end in"):
        write_report(REPORT, tmp_path / "report.odt", Progress())
    path, progress = tmp_path / "report.txt", Progress()
    path.write_text("old")
    progress.cancel()
    with pytest.raises(Cancelled):
        write_report(REPORT, path, progress)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"
