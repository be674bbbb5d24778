"""The same table however it is written, and a question wherever it could be misread."""

import json

import numpy as np
import pandas as pd
import pytest

import engine
from engine.data.readers import attempt, delimited, large
from engine.data.readers.options import Question, ReadOptions
from engine.progress import Progress

ROWS = [
    ["subject", "town", "rt", "n"],
    ["007", "Köln", "0.51", "3"],
    ["7", "None", "1.25", "12"],
    ["012", "Old Town", "", "7"],
    ["012", "Köln", "2.5", "1"],
]
CLEAN = "".join(",".join(row) + "\n" for row in ROWS)
HEADER, BODY = CLEAN.split("\n", 1)


def reading(text, **options):
    return attempt(text, ReadOptions(**options), Progress())


def table(text, **options):
    found = reading(text, **options)
    assert found.refusal is None, found.refusal
    return found.table


VARIANTS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "aligned": CLEAN.replace("Old Town", '"Old Town"').replace(",,", ",NA,").replace(",", "   ").replace("\n", " \n"),
    "quoted": "".join('"' + '", "'.join(row).replace(".", ",") + '"\n' for row in ROWS),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "title": "Study 1, spring\n\n" + CLEAN,
    "padded title": "Study 1,,,\nExported,2024-01-31,,\n,,,\n" + CLEAN,
    "details": "Exported by,Lab,room 3\nVersion,2,b\n\n" + CLEAN,
    "comments": "# made by a script, twice, today, here, again\n" + CLEAN,
    "groups of names": "Who,Who,What,What\n" + CLEAN,
    "units": f"{HEADER}\n,,s,count\n{BODY}",
    "dashes": f"{HEADER}\n-,-,-,-\n{BODY}",
    "blank rows": CLEAN.replace("\n", "\n\n  \n,,,\n"),
    "stray spaces": CLEAN.replace(",", " ,\xa0"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators under the header": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "indented": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "repeated header": CLEAN.replace("012,Old", f"\n{HEADER}\n012,Old"),
    "footer": CLEAN + "\nSource: the lab book,,,\n",
    "total": CLEAN + "Total,,4.26,23\n",
    "decomposed accent": CLEAN.replace("ö", "o\u0308", 1),
    "gap": CLEAN.replace("Town,,", "Town,n/a,"),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_another_way_of_writing_gives_the_same_table(name):
    pd.testing.assert_frame_equal(table(VARIANTS[name]), table(CLEAN))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_encodings(tmp_path, encoding):
    (path := tmp_path / "data.csv").write_text(CLEAN, encoding)
    assert list(engine.read(path)["town"]) == ["Köln", "None", "Old Town", "Köln"]


@pytest.mark.parametrize("word", ["allá", "niño", "enää", "größer", "Énumère", "Hlýða"])
def test_a_short_western_file_is_not_taken_for_another_script(tmp_path, word):
    (path := tmp_path / "data.csv").write_text(f"id,word\n1,{word}\n2,yes\n", "cp1252")
    assert engine.read(path)["word"][0] == word


@pytest.mark.parametrize(("word", "encoding"), [("да", "cp1251"), ("żółć", "cp1250"), ("正解", "cp932"), ("错", "gbk")])
def test_a_code_page_is_never_assumed_in_silence(tmp_path, caplog, word, encoding):
    text = f"id,word\n1,{word}\n2,yes\n"
    (unicode := tmp_path / "unicode.csv").write_text(text, "utf-8")
    (path := tmp_path / "data.csv").write_text(text, encoding)
    assert engine.read(path, encoding=encoding).equals(engine.read(unicode)) and not caplog.text
    reading = attempt([path], ReadOptions(), Progress())
    assert "encoding" in str(reading.refusal or reading.doubts[0].text)


def test_another_encoding_can_be_named(tmp_path):
    (path := tmp_path / "data.csv").write_text("ответ,n\nда,1\n", "cp1251")
    assert engine.read(path, encoding="cp1251").to_dict("list") == {"ответ": ["да"], "n": [1]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("rt\n0,5\n1,25\n", {"rt": [0.5, 1.25]}),
        ("clause\nsubject RC\nobject RC\n", {"clause": ["subject RC", "object RC"]}),
        ("first name\nAnn\nBo\nCy\n", {"first name": ["Ann", "Bo", "Cy"]}),
        ("a;b\n1.250,5;1.250\n−3;12\n", {"a": [1250.5, -3], "b": [1250, 12]}),
        ('a,b\n"1,250,000",1 250\n3,Inf\n', {"a": [1250000, 3], "b": [1250, np.inf]}),
        ("id,x\n12345678901234567890,1\n2,2\n", {"id": ["12345678901234567890", "2"], "x": [1, 2]}),
        ('id,ticked\n1,"1,3"\n2,2\n', {"id": [1, 2], "ticked": ["1,3", "2"]}),
        ("id,2019,2020\na,1,2\nb,3,4\n", {"id": ["a", "b"], "2019": [1, 3], "2020": [2, 4]}),
        (",yes,no\ndrug,1,2\nplacebo,3,4\n", {"column 1": ["drug", "placebo"], "yes": [1, 3], "no": [2, 4]}),
        ('size,n\n5" disk,1\n3" disk,2\n', {"size": ['5" disk', '3" disk'], "n": [1, 2]}),
        ("x,x,x (2)\n1,2,3\n", {"x": [1], "x (3)": [2], "x (2)": [3]}),
        ("id,score\nnone yet,1\nb,2\nmean,7\n", {"id": ["none yet", "b", "mean"], "score": [1, 2, 7]}),
    ],
)
def test_values(text, expected):
    assert table(text).to_dict("list") == expected


def test_sparse_rows_are_data():
    assert list(table("id,a,b\np1,1,2\np2,3,4\np3,,\n")["id"]) == ["p1", "p2", "p3"]
    assert table("id,a,b,c,d\np1,,,,\np2,,,,\np3,1,2,3,4\n").shape == (3, 5)
    assert table("id,rt,acc\ns0,timeout,skipped\ns1,300,1\ns2,400,0\n").shape == (3, 3)
    assert table("a,b\nNA,NA\n1,2\n").shape == (2, 2)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "line 3"),
        ("a,b,c\n1,2,3\n4,5,6\n7", "line 4"),
        ('a,b,c\n1,"two\nlines",3\n4,5,6,7\n', "line 4"),
        ("a,b,c\n1,x,\n2,y,z,\n3,x,\n", "line 3"),
        ("a,b,\n1,x,\n2,y,z,\n3,x,\n", "line 3"),
        ("id,rt\n1,0,5\n2,0,7\n", "line 2"),
        ('a,b,c\n1,"x,2\n3,"y,4\n', "line 2"),
        ('a,b\n1,x\n2,"y\n', "line 3"),
        ("s1,yes,0.5\ns1,no,0.7\ns2,yes,0.1\n", "line 1"),
        ('stimulus\tn\n"Hi" he said\t1\n', "line 2"),
        ("a,b\n1,2\n3,4\n\nx,y\n5,6\n7,8\n", "line 5"),
        ("word;n\na;1.250\nb;980\n", "1.250"),
    ],
)
def test_what_could_be_misread_is_a_question_with_answers_that_work(text, named):
    refusal = reading(text).refusal
    assert isinstance(refusal, Question) and named in str(refusal)
    assert len(table(text, **refusal.choices[-1].changes))


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["12", "13", "about 14", "15"], [12, 13, np.nan, 15]),
        ([f"{n} kg" for n in range(50, 62)], list(range(50, 62))),
    ],
)
def test_numbers_turned_into_categories_are_pointed_out(cells, numbers):
    text = "id,weight\n" + "".join(f"p{row},{cell}\n" for row, cell in enumerate(cells))
    (doubt,) = reading(text).doubts
    assert list(table(text)["weight"]) == cells
    np.testing.assert_array_equal(table(text, **doubt.choices[0].changes)["weight"], numbers)


def test_a_caller_without_a_dialog_hears_of_doubts(tmp_path, caplog):
    (path := tmp_path / "case.csv").write_text("id,answer\n1,yes\n2,Yes\n")
    engine.read(path)
    assert "letter case" in caplog.text


def test_a_folder_is_typed_as_a_whole(tmp_path):
    (tmp_path / "p10.csv").write_text("id,rt\n7,None\n")
    (tmp_path / "p2.csv").write_text("rt;id\n0,5;007\n")
    (tmp_path / "p3.csv").write_text("id,rt\n")
    (tmp_path / "p2.log").write_text("not data")
    found = attempt([tmp_path], ReadOptions(), Progress())
    assert found.table.fillna({"rt": -1}).to_dict("list") == {
        "rt": [0.5, -1],
        "id": ["007", "7"],
        "file": ["p2", "p10"],
    }
    assert "p3.csv" in found.doubts[0].text
    (tmp_path / "p4.csv").write_text("id,rt\n1,2\n1,2,3\n1,2\n")
    with pytest.raises(engine.InputError, match=r"p4\.csv, line 3"):
        engine.read(tmp_path)


def test_trials_in_json():
    trials = [{"rt": 5.5, "correct": True, "response": {"a": 1}}, {"rt": None, "correct": False}]
    found = table(json.dumps(trials))
    assert found["rt"].sum() == 5.5 and list(found["correct"]) == ["true", "false"]
    assert found["response"][0] == '{"a": 1}'


def test_an_eprime_log_gives_each_trial_its_block():
    def frame(level, **values):
        lines = "".join(f"\t{name}: {value}\n" for name, value in values.items())
        return f"Level: {level}\n*** LogFrame Start ***\n{lines}*** LogFrame End ***\n"

    text = "*** Header Start ***\nLevelName: Session\nSubject: 4\n*** Header End ***\n"
    text += frame(3, RT=500) + frame(3, RT=600) + frame(2, Block="a") + frame(3, RT=700) + frame(2, Block="b")
    found = table(text + frame(1, Group=2)).to_dict("list")
    assert found == {"Subject": [4] * 3, "RT": [500, 600, 700], "Block": ["a", "a", "b"], "Group": [2] * 3}


@pytest.mark.parametrize("seed", range(40))
def test_the_quick_way_through_a_large_file_gives_the_same_table(seed, monkeypatch):
    rng, rows = np.random.default_rng(seed), 400
    separator, mark = [(",", "."), (";", ","), ("\t", "."), (" ", ".")][seed // 10]
    columns = [
        [repr(value).replace(".", mark) for value in rng.normal(size=rows).tolist()],
        rng.integers(0, 999, rows).astype(str).tolist(),
        rng.choice(["TRUE", "FALSE", "NA"], rows).tolist(),
        rng.choice(["None", " x", '"a,;""b\n"', "é"], rows).tolist(),
        rng.choice(["1", "2", ""], rows).tolist(),
    ]
    surprises = [
        "007",
        '"007"',
        " 07",
        "word",
        "NULL",
        "1" * 19,
        "True",
        '"4"',
        "1 ",
        "inf",
        f"1{separator}2",
        '5"',
        "1e3",
    ]
    for _ in range(2):  # below the rows from which the kinds are guessed
        columns[rng.choice([0, 1, 4])][rng.integers(320, rows)] = str(rng.choice(surprises))
    if separator == " ":
        columns = [[cell.strip() or "NA" for cell in column] for column in columns]
    lines = [separator.join(row) for row in zip(*columns, strict=True)]
    lines.insert(350, "")
    text = "Title\n" + "\n".join([separator.join("abcde"), *lines]) + ["", "\n", "\nEND OF FILE\n\n", "\n\n"][seed % 4]
    slow, grids = reading(text), []
    monkeypatch.setattr(delimited, "LARGE_BYTES", 0)
    monkeypatch.setattr(large, "BLOCK_BYTES", 700)
    monkeypatch.setattr(delimited, "read_large", lambda *a, **k: grids.append(large.read_large(*a, **k)) or grids[0])
    quick = reading(text)
    assert grids[0] is not None or '5"' in text
    assert str(quick.refusal) == str(slow.refusal)
    pd.testing.assert_frame_equal(quick.table, slow.table, check_exact=True)
