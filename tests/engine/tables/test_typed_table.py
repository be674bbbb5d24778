import numpy as np
import pytest

from engine.analyses.tables.base import LevelValues
from engine.analyses.tables.goodness_of_fit import GoodnessOfFitAnalysis
from engine.analyses.tables.typed import FOLLOW_UPS, textbook_analysis
from engine.data.typed_table import COLUMN, LAYER, ROW, CountTable
from engine.data.typed_table_text import as_pasteable, parse_count, parse_table, pasted_into
from engine.errors import InputError
from engine.project.typed_tables import in_step

COUNTS = [[31, 109], [17, 122]]
ROWS, COLUMNS = ("placebo", "vitamin C"), ("cold", "well")
COLD = CountTable(("", "a", "b"), (("",), ROWS, COLUMNS), np.array([COUNTS], float))


@pytest.mark.parametrize(
    ("text", "rows", "columns"),
    [
        ("31\t109\r\n17\t122\r\n", (), ()),
        ("31 109\n17 122", (), ()),
        ("31,109\n17,122", (), ()),
        ("placebo\t31 (22.1%)\t109 (77.9%)\nvitamin C\t17 (12,2 %)\t122 (87,8 %)", ROWS, ()),
        ("31, 109\n17, 122", (), ()),
        ("31;109;140\n17;122;139\n48;231;279", (), ()),
        ("31 109 140\n17 122 139", (), ()),
        ("cold\twell\n31\t109\n17\t122", (), COLUMNS),
        ("placebo 31 109\nvitamin C 17 122", ROWS, ()),
        ("cold well\nplacebo 31 109\nvitamin C 17 122", ROWS, COLUMNS),
        ("\tcold\twell\tTotal\nplacebo\t31\t109\t140\nvitamin C\t17\t122\t139\nTotal\t48\t231\t279", ROWS, COLUMNS),
        ("           cold  well\nplacebo      31   109\nvitamin C    17   122", ROWS, COLUMNS),
        ("| drug | cold | well |\n|---|---|---|\n| placebo | 31 | 109 |\n| vitamin C | 17 | 122 |", ROWS, COLUMNS),
        ("\t0\t1\n10\t31\t109\n20\t17\t122", ("10", "20"), ("0", "1")),
        ("dose\t0\t1\n10\t31\t109\n20\t17\t122", ("10", "20"), ("0", "1")),
        (as_pasteable(COLD, 0), ROWS, COLUMNS),
    ],
)
def test_a_table_is_read_from_many_layouts(text, rows, columns):
    pasted = parse_table(text)
    assert (pasted.counts.tolist(), pasted.rows, pasted.columns) == (COUNTS, rows, columns)


def test_percentages_and_group_sizes_do_not_pass_for_counts():
    with pytest.raises(InputError, match="percentages"):
        parse_table("\tyes\tno\t%\na\t10\t30\t25\nb\t40\t40\t50")
    assert "If it is the total" in parse_table("\tevents\tN\na\t10\t30\nb\t20\t45").remark
    assert not parse_table("\ty\tn\na\t10\t30\nb\t20\t45").remark


def test_totals_are_dropped_only_with_good_reason_and_never_silently():
    assert parse_table("1 1 2\n2 3 5").counts.shape == (2, 3)
    assert parse_table("some\t1\t2\nnone\t3\t4\nall\t5\t9").counts.shape == (3, 2)
    assert parse_table("1,200 15\n3,400 16").counts.tolist() == [[1200, 15], [3400, 16]]
    assert "read as a column of counts" in parse_table("dose\tcold\twell\n10\t31\t109\n20\t17\t122").remark
    assert "does not match" in parse_table("a\t31\t109\nb\t17\t122\nTotal\t48\t221").remark
    assert "left out as a total" in parse_table("31 109 140\n17 122 139").remark


@pytest.mark.parametrize("text", ["-5", "1.5", "1,5", "1.000", "abc", "1e3", "nan", "=1+1", "1" * 17, "²"])
def test_what_is_not_a_count_is_refused(text):
    with pytest.raises(InputError, match="not a count"):
        parse_count(text)


@pytest.mark.parametrize("text", ["", "1 2\n3", "1\t-2\n3\t4", "a\t1\t2\na\t3\t4", "hello", "1 2\n" * 600, "|"])
def test_what_is_not_a_table_is_refused(text):
    with pytest.raises(InputError):
        pasted_into(COLD, parse_table(text), 0, 0, 0)


def test_pasting_grows_the_table_and_matches_other_layers_by_label():
    assert pasted_into(COLD, parse_table("1 2\n3 4"), 0, 1, 1).counts.tolist() == [
        [[31, 109, 0], [17, 1, 2], [0, 3, 4]]
    ]
    table = pasted_into(COLD.added(LAYER), parse_table("\twell\tcold\nzinc\t1\t2\nplacebo\t3\t4"), 1, 0, 0)
    assert table.levels[ROW] == (*ROWS, "zinc")
    assert table.counts.tolist() == [[*COUNTS, [0, 0]], [[4, 3], [0, 0], [2, 1]]]
    assert COLD.counts.tolist() == [COUNTS]


def test_edits_keep_counts_with_their_labels_and_survive_the_data_set():
    table = COLD.added(ROW).with_counts(0, 2, 0, np.array([[5, 6]])).moved(ROW, 2, 0).merged(ROW, 0, 2).added(LAYER)
    assert table.levels[ROW] == ("Row 3 + vitamin C", "placebo")
    assert table.counts[0].tolist() == [[22, 128], [31, 109]]
    assert CountTable.from_frame(table.to_frame()[::-1], table.names, "count").same_as(table)
    assert CountTable.from_frame(table.to_frame()[1:], table.names, "count") is None
    assert table.transposed().transposed().same_as(table)
    assert table.removed(LAYER, 1).names == COLD.names
    with pytest.raises(InputError, match="already"):
        table.with_level(COLUMN, 0, " well ")
    with pytest.raises(InputError, match="already"):
        table.with_name(ROW, "count")


def test_analyses_follow_the_edits():
    analysis = textbook_analysis(COLD).but(row_scores=LevelValues.parse("placebo=0, vitamin C=5"))
    renamed = COLD.with_level(ROW, 1, "C").with_level(COLUMN, 0, "ill").with_name(ROW, "drug")
    after = in_step(analysis, COLD, renamed)
    assert (after.row, after.event, after.baseline, after.row_scores.pairs[1]) == ("drug", "ill", "C", ("C", 5))
    model = in_step(FOLLOW_UPS["Logistic model"](analysis, COLD), COLD, renamed).model
    assert (str(model.formula), model.event, model.coding_of("drug").reference) == ("b ~ drug", "ill", "C")
    assert in_step(analysis, COLD, COLD.moved(COLUMN, 0, 1)) == analysis
    assert in_step(analysis, COLD, COLD.added(LAYER)).layer == "layer"
    assert in_step(analysis, COLD, COLD.transposed()).event == "placebo"


def test_a_removed_or_merged_category_leaves_no_proportion_behind():
    table = COLD.added(COLUMN, "unsure")
    fit = GoodnessOfFitAnalysis("count", "b", LevelValues.parse("cold=1, well=2, unsure=3"))
    assert in_step(fit, table, table.removed(COLUMN, 1)).proportions.pairs == (("cold", 1), ("unsure", 3))
    assert in_step(fit, table, table.merged(COLUMN, 1, 2)).proportions.pairs == (("cold", 1),)


def test_a_pasted_label_keeps_its_percentage():
    pasted = parse_table("\tyes\tno\nDose 1 (5%)\t3 (30%)\t7 (70%)\nDose 2 (10%)\t6 (60%)\t4 (40%)")
    assert pasted.rows == ("Dose 1 (5%)", "Dose 2 (10%)") and pasted.counts.tolist() == [[3, 7], [6, 4]]
