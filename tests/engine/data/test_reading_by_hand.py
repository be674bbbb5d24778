"""Tables as people lay them out, and as survey and experiment programs wrap them."""

import json
from pathlib import Path

import pytest
import xlsxwriter

import engine
from engine.data import readers
from engine.data.readers import delimited
from engine.data.readers.options import ReadOptions
from engine.progress import Progress
from tests.engine.data.test_reading_text import reading, table

COUNTS = ["men,yes,10", "men,no,20", "women,yes,5", "women,no,26"]


def rows(text, **options):
    return table(text, **options).astype(object).to_numpy().tolist()


def answered(text, label):
    found = reading(text)
    choices = [*getattr(found.refusal, "choices", ()), *(one for note in found.doubts for one in note.choices)]
    return table(text, **next(choice.changes for choice in choices if choice.label.startswith(label)))


@pytest.mark.parametrize(
    "lines",
    [
        [*COUNTS[:2], "men,Total,30", *COUNTS[2:], "women,Total,31"],
        [*COUNTS[:2], "men Total,,30", *COUNTS[2:], "women Total,,31", "Grand Total,,61"],
        ["men,Total,30", *COUNTS[:2], "women,Total,31", *COUNTS[2:]],
        ["Total,,61", *COUNTS],
        [*COUNTS, ",,61"],
        [*COUNTS, "Total,,61", "Total,,122"],
        [*COUNTS, "All,,61"],
        [*COUNTS, "Total (n),,61", "%,,100"],
        [*COUNTS, "", ",Mean,15.25", ",SD,9.5"],
    ],
)
def test_summary_rows_are_left_out_and_can_be_kept(lines):
    text = "\n".join(["sex,smokes,n", *lines])
    assert rows(text) == rows("\n".join(["sex,smokes,n", *COUNTS]))
    assert len(answered(text, "Keep it")) == len(list(filter(None, lines)))


@pytest.mark.parametrize(
    "text",
    [
        "hip,age\n" + "partial,60\ntotal,60\n" * 3 + "partial,60\n",
        "loss,code\n" + "none,1\npartial,2\ntotal,3\n" * 3,
        "name,score\nAnn,3\nBob,4\nCy,8\nMax,8\n",
        "id,correct\n1,1\n2,0\n3,0\n,1\n",
        "word,kind\nword,noun\nrun,verb\nblue,adjective\n",
    ],
)
def test_data_that_resemble_summaries_or_headings_stay(text):
    assert len(table(text)) == text.count("\n") - 1 and not reading(text).doubts


@pytest.mark.parametrize(
    ("head", "names"),
    [
        (",Pre,,Post,\nid,acc,rt,acc,rt", ["id", "Pre acc", "Pre rt", "Post acc", "Post rt"]),
        ("id,Pre,,Post,\n,acc,rt,acc,rt", ["id", "Pre acc", "Pre rt", "Post acc", "Post rt"]),
        ("id,a,b,Pets,\n,,,Response,Dog", ["id", "a", "b", "Pets Response", "Pets Dog"]),
        ("V1,Q1,Q2,Q3,Q4\nResponse ID,How old?,How tall?,How far?,How long?", ["V1", "Q1", "Q2", "Q3", "Q4"]),
    ],
)
def test_two_rows_of_headings(head, names):
    found = table(head + "\nR1,1,300,0,400\nR2,0,310,1,410\nR3,1,320,1,420\n")
    assert list(found) == names and found[names[2]].tolist() == [300, 310, 320]


def test_question_texts_above_words_are_no_answers():
    assert rows("StartDate,Q1\nStart Date,Do you smoke?\n2024-01-01,Yes\n2024-01-02,No\n")[0] == ["2024-01-01", "Yes"]


def test_a_single_column_of_phrases_or_under_a_title():
    assert rows("Answer given\nfully agree\nagree\nfully agree\nhardly agree\n")[1] == ["agree"]
    assert list(answered("eye colour\ndark brown\nlight blue\ndark brown\n", "It is one")) == ["eye colour"]
    assert answered("My survey\n\nanswer\nyes\nno\nyes\n", "The name")["answer"].tolist() == ["yes", "no", "yes"]


def test_a_blank_row_before_a_row_of_words_need_not_start_a_table():
    assert len(answered("name,score\nann,3\nbob,4\n\ncarl,absent\ndan,5\neve,6\n", "It is all")) == 5


def test_a_second_table_of_words_is_pointed_out():
    first = "id,group,answer\ns1,a,yes\ns2,b,no\ns3,a,yes\n\n"
    assert list(answered(first + "name,colour,size\nx,red,big\ny,blue,small\n", "Read the")) == [
        "name",
        "colour",
        "size",
    ]
    assert not reading(first + "s4,c,maybe\ns5,c,no\ns6,c,yes\n").doubts


@pytest.mark.parametrize("cells", [["85%", "90%", "72.5%"], ["$85", "$90", "$72.5"], ["[85]", "[90]", "[72.5]"]])
def test_numbers_with_signs_are_pointed_out(cells):
    text = "id,x\n" + "".join(f"s{at},{cell}\n" for at, cell in enumerate(cells))
    assert answered(text, "Read as numbers")["x"].tolist() == [85, 90, 72.5]


@pytest.mark.parametrize("large", [False, True])
def test_item_1_10_is_not_item_1_1(monkeypatch, large):
    monkeypatch.setattr(delimited, "LARGE_BYTES", 0 if large else 10**6)
    text = "item,y\n" + "".join(f"1.{item},{item % 2}\n" for item in range(1, 13))
    assert table(text)["item"].nunique() == 12 and answered(text, "Read as decimal")["item"].nunique() == 11


def test_na_among_codes_is_pointed_out():
    found = answered("region,n\nNA,1\nEU,NA\nAS,3\n", "It is a level")
    assert found["region"].tolist() == ["NA", "EU", "AS"] and found["n"].sum() == 4


def test_what_excel_and_stata_write():
    assert rows('id,age\n="007",23\n="010",.a\n')[0] == ["007", 23]
    assert rows('"id,g,y"\n"1,""a, b"",1"\n"2,c,0"\n') == [[1, "a, b", 1], [2, "c", 0]]


TRIALS = [{"id": 1, "word": "a"}, {"id": 2, "word": "b"}]


@pytest.mark.parametrize(
    "wrapped",
    [
        {"data": TRIALS, "context": {"browser": "any"}},
        {"id": [1, 2], "word": ["a", "b"]},
        {"id": {"0": 1, "1": 2}, "word": {"0": "a", "1": "b"}},
    ],
)
def test_json_in_other_shapes(wrapped):
    assert rows(json.dumps(wrapped)) == [[1, "a"], [2, "b"]]


def test_large_json_is_read_in_a_second_process(tmp_path, monkeypatch):
    (path := tmp_path / "trials.json").write_text(json.dumps(TRIALS))
    monkeypatch.setattr(readers, "APART_BYTES", 0)
    monkeypatch.setattr(json, "JSONDecoder", None)  # in this process only
    found = readers.attempt([path], ReadOptions(), Progress())
    assert found.table["id"].tolist() == [1, 2] and found.understood["encoding"]


def test_a_folder_names_copies_and_what_lies_deeper(tmp_path):
    (tmp_path / "late").mkdir()
    for name, answer in {"p1": "a", "p1 - Copy": "a", "p2": "b", "late/p3": "c"}.items():
        (tmp_path / f"{name}.csv").write_text(f"trial,answer\n1,{answer}\n")
    deeper, copies = (note.text for note in readers.attempt([tmp_path], ReadOptions(), Progress()).doubts)
    assert "late" in deeper and "p1 - Copy.csv" in copies and "p2" not in copies


def test_an_r_factor_with_na_as_a_level():
    values = engine.read(Path(__file__).parents[2] / "files" / "more" / "na_level.rds")["f"]
    assert list(values.cat.categories) == ["b", "a"] and values.cat.codes.tolist() == [0, 1, -1]


def one_column(cells, separator=","):
    return f"id{separator}x\n" + "".join(f"s{at}{separator}{cell}\n" for at, cell in enumerate(cells))


@pytest.mark.parametrize("codes", [[999], [998, 999], [-99], [-9, -8]])
def test_codes_for_missing_values_are_pointed_out_and_become_missing_in_their_column_only(codes):
    ages = [23, 45, 31, 28, 52, *codes]
    text = "age,rt\n" + "".join(f"{age},{999 - 50 * at}\n" for at, age in enumerate(ages))
    found = answered(text, "Read them as missing")
    assert found["age"].dropna().tolist() == ages[:5] and found["rt"].count() == len(ages)


@pytest.mark.parametrize("cells", [[23, 45, 99, 28, 52, 61], [-9, -3, 0, 2, 5, 8], [99, 10, 5, 6], [999] * 6])
def test_nines_among_numbers_like_them_are_numbers(cells):
    assert not reading(one_column(cells)).doubts


@pytest.mark.parametrize("gap", ["?", "missing", "n.a.", "--", "[]", "#WERT!", "#ERROR!"])
def test_what_people_and_spreadsheets_write_for_a_missing_number(gap):
    assert table(one_column([1, 0, gap, 1, gap]))["x"].dropna().tolist() == [1, 0, 1]


def test_a_typed_none_may_be_zero_and_is_not_lost():
    assert table(one_column(["none", 1, 2, "none"]))["x"].tolist() == ["none", "1", "2", "none"]


def test_labels_given_once_can_be_filled_down():
    pivoted = "sex,smokes,n\nmen,yes,10\n,no,20\nwomen,yes,5\n,no,26\n"
    assert answered(pivoted, "Fill").equals(table("\n".join(["sex,smokes,n", *COUNTS])))
    uneven = "site,n\nA,1\n,2\n,3\n,4\nB,5\n"
    assert answered(uneven, "Fill")["site"].tolist() == list("AAAAB")
    assert len(table("site,n,y\nA,1,a\n,2,b\n\nExported by,Ann,\n")) == 2
    assert answered("id,y\n1,a\n,b\n2,a\n,b\n", "Fill")["id"].tolist() == [1, 1, 2, 2]
    assert not reading("rt,task\n812,answer\n,cross\n640,answer\n,cross\n").doubts
    assert not reading("site,n\nA,1\nNA,2\nB,3\nNA,4\n").doubts
    assert not reading("sex,n\nmen,1\n,2\nwomen,3\nmen,4\n,5\n").doubts


@pytest.mark.parametrize("slip", ["no answer.", "no  answer", "noanswer", "No answer"])
def test_slips_in_a_level_can_be_merged(slip):
    found = answered(one_column(["no answer", slip, "no answer", "1 12", "11 2"]), "Merge")
    assert found["x"].tolist() == ["no answer"] * 3 + ["1 12", "11 2"]


def test_an_id_that_lost_its_zeros_is_pointed_out():
    assert answered(one_column(["01", "02", "1", "2"]), "They are one")["x"].tolist() == [1, 2, 1, 2]


@pytest.mark.parametrize("footer", ["Confidential,,", "Exported by,Ann,\nDate,2024-01-01,", "extraInfo\nsession,001"])
def test_details_under_the_table_are_left_out_and_can_be_kept(footer):
    text = "\n".join(["sex,smokes,n", *COUNTS, "", footer])
    assert rows(text) == rows("\n".join(["sex,smokes,n", *COUNTS]))
    (doubt,) = reading(text).doubts
    assert len(table(text, uneven="fill", **doubt.choices[0].changes)) == 5 + footer.count("\n")


def test_sparse_rows_after_a_blank_one_are_data():
    assert len(table("name,group,y\nAnn,a,1\nBo,b,0\n\nCy,a,\nDi,b,\n")) == 4


SURVEY = 'Q1,Q2\nAge?,Smoke?\n"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"\n23,Yes\n31,No\n'


@pytest.mark.parametrize(
    "text",
    [
        SURVEY * 2,
        (SURVEY * 2).replace("\n", "\r\r\n"),
        (SURVEY * 2).replace("\n", "\n\n"),
        '\ufeff"Q1","Q2"\n23,Yes\n31,No\n' * 2,
        "Q1,Q2\n23,Yes\n31,No\nq1,q2\n23,Yes\n31,No\n",
    ],
)
def test_files_joined_end_to_end(text):
    assert table(text).to_dict("list") == {"Q1": [23, 31] * 2, "Q2": ["Yes", "No"] * 2}


def test_names_repeated_in_another_order_are_refused():
    assert "line 4" in str(reading("id,a,b\n1,x,p\n2,y,q\nid,b,a\n3,p,x\n").refusal)


def test_a_row_of_values_that_equal_the_names_is_kept():
    assert len(table("A,B\nA,A\nA,B\nB,B\nB,C\nC,A\n", header_row=1)) == 5


@pytest.mark.parametrize(("cells", "separator"), [(["5.210", "12.400"], ";"), (["980", "1.250"], "\t")])
def test_points_that_may_mark_thousands_are_a_question(cells, separator):
    assert "decimal mark" in str(reading(one_column(cells, separator)).refusal)


@pytest.mark.parametrize(("income", "expected"), [("5.035", 5035), (5.035, 5.035)])
def test_a_sheet_tells_its_own_numbers_from_typed_ones(tmp_path, income, expected):
    with xlsxwriter.Workbook(tmp_path / "typed.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([("rt", "income"), ("1,74", income), ("0,5", 900)]):
            sheet.write_row(at, 0, row)
    assert engine.read(tmp_path / "typed.xlsx")["income"].tolist() == [expected, 900]


def test_pcibex_results_that_a_spreadsheet_saved_again():
    text = (Path(__file__).parents[2] / "files" / "pcibex_results.csv").read_text(encoding="utf-8")
    assert table(text.replace("\n", ",,\n")).equals(table(text))
    quoted = (line if line[0] == "#" else '"' + line.replace(",", '","') + '"' for line in text.splitlines())
    assert table("\n".join(quoted)).equals(table(text))


def test_a_folder_names_the_file_that_is_unlike_the_others(tmp_path):
    for name, text in {"p1": "t,y\n1,1\n", "p2": "t,y\n1,0\n", "all": "t,y,file\n1,1,p1\n1,0,p2\n"}.items():
        (tmp_path / f"{name}.csv").write_text(text)
    (doubt,) = readers.attempt([tmp_path], ReadOptions(), Progress()).doubts
    assert '"file" is only in all.csv' in doubt.text


def test_one_file_with_decimal_commas_does_not_make_thousands_of_the_others(tmp_path):
    (tmp_path / "p1.csv").write_text("trial,rt\n1,1.250\n2,2.100\n")
    (tmp_path / "p2.csv").write_text("trial;rt\n1;0,5\n2;1,25\n")
    assert engine.read(tmp_path)["rt"].tolist() == [1.25, 2.1, 0.5, 1.25]


def test_names_under_too_many_comments_are_not_taken_for_one_column():
    assert "all comments" in str(reading("# note\n" * 305 + "a,b\n1,2\n").refusal)


@pytest.mark.parametrize(
    "text",
    [
        "region,place,y\nverb,a,1\nnoun,b,0\nend of sentence,c,\n",
        "sentence,item,y\nhe left,1,1\nshe left,2,0\n* him left,3,\n",
        "name,town,y\n\nAnn,Ely,1\n\nBo,Rye,0\n\nCy,,\n",
        'name,town,remark\nAnn,Ely,fine\nBo,Rye,"two\nlines"\nCy,Ayr,\n',
        "name,age,y\nAnn,20,1\nBo,31,0\n\nCy,44,\n",
    ],
)
def test_a_last_row_with_missing_values_is_no_footer(text):
    assert len(table(text)) == 3 and not reading(text).doubts


def test_names_are_known_again_beside_a_blank_name_and_blank_cells():
    assert table("a,b,\n1,x,\n,y,\n2,,\na,b,\n3,x,\n")["a"].dropna().tolist() == [1, 2, 3]


def test_the_first_and_last_screens_of_an_experiment_label_no_rows():
    assert not reading("screen,word\nwelcome,\n,cat\n,dog\n,cat\ngoodbye,\n,dog\n").doubts


@pytest.mark.parametrize(("cells", "separator"), [([100, 92.345], "\t"), ([100, 92.345], " "), ([1.234, 2.345], ";")])
def test_fractions_as_r_and_pandas_write_them_need_no_answer(cells, separator):
    assert table(one_column(cells, separator))["x"].tolist() == cells


def test_points_in_a_file_with_semicolons_can_be_made_thousands():
    assert answered(one_column([1.234, 2.345], ";"), "It means 1234")["x"].tolist() == [1234, 2345]


def test_of_two_short_closing_lines_only_the_note_is_a_footer():
    start = "region,place,y\nverb,a,1\nnoun,b,0\n"
    assert len(table(start + "Source: Survey, 2020\n")) == 2
    assert len(table(start + "end of sentence,c\n", uneven="fill")) == 3
