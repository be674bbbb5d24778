"""Where a table starts, among titles and extra header rows, and what its names are. For text files and sheets."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from engine.data.readers.cells import clean
from engine.data.readers.numerals import are_numbers, fitting_marks, is_gap, is_number, is_word, to_numbers
from engine.data.readers.options import Choice, NoRows, Question, Reading, quoted
from engine.errors import InputError
from engine.results.formats import counted

HEAD_ROWS = 300  # the layout is judged from these
MOST_TITLE_ROWS = 40
_COMMENTS = ("# ", "##", "```")

Row = list[str]


@dataclass(frozen=True)
class Layout:
    names: Row  # empty if there is no header
    start: int  # the index of the first row of data
    unit: str  # "line" or "row"
    heading: tuple[Row, ...] = ()  # the row of names as it is written, and those left out under it


def find_layout(head: Sequence[tuple[int, Sequence[str]]], reading: Reading, unit: str) -> Layout:
    """`head` holds the first rows, each with its number in the file."""
    lines, rows = [line for line, _ in head], [[clean(cell) for cell in row] for _, row in head]
    wanted = reading.options.header_row
    if not any(map(any, rows)):
        raise NoRows("it is empty.")
    if len(rows) == HEAD_ROWS and all(row[0].startswith(_COMMENTS) for row in rows if any(row)):
        raise InputError(f"its first {HEAD_ROWS} {unit}s are all comments, and the names must be among them.")
    if wanted is not None and wanted > lines[-1]:
        raise InputError(f"the names cannot be in {unit} {wanted:,}. Choose one of the first {lines[-1]:,}.")
    header = _header(rows) if not wanted else next(index for index, line in enumerate(lines) if line >= wanted)
    reading.understood |= {"header_row": 0 if wanted == 0 else lines[header], "rows_under_header": 0}
    if above := [row for row in rows[:header] if any(row)]:
        numeric = [row for row in above if n_filled(row) > 1 and any(map(is_number, row))]
        if wanted is None and sum(n_filled(row) >= n_filled(rows[header]) or are_numbers(row) for row in numeric) > 1:
            raise Question(
                f"a second table seems to start in {unit} {lines[header]}. Keep one table in the file, or choose.",
                Choice("Read the second table only", {"header_row": lines[header]}),
                Choice("It is all one table", {"header_row": lines[rows.index(max(above, key=n_filled))]}),
            )
        text = f"{counted(len(above), unit)} above the table left out, from {quoted(' '.join(above[0]))}."
        as_wide = max(map(n_filled, above)) >= max(n_filled(rows[header]) - 1, 2)
        (reading.doubt if as_wide and not wanted and not above[0][0].startswith("#") else reading.tell)(text)
    if wanted == 0:
        return Layout([], header, unit)
    below = rows[header + 1 :]
    if wanted is None and _looks_like_data(rows[header], below):
        raise Question(
            f"{unit} {lines[header]} looks like data rather than the names of columns. Say which it is.",
            Choice("It is data", {"header_row": 0}),
            Choice("It holds the names", {"header_row": lines[header]}),
        )
    if wanted is None and (later := _names_under_a_title(rows[header:])):
        reading.doubt(
            f"{unit.capitalize()} {lines[header]} was read as the column's name, but may be a title.",
            Choice(f"The name is {quoted(''.join(rows[header + later]))}", {"header_row": lines[header + later]}),
        )
    if wanted is None and (later := _second_table_of_words(below)):
        reading.doubt(
            f"A second table may start in {unit} {lines[header + 1 + later]}. Its rows were read as part of the first.",
            Choice("Read the second table only", {"header_row": lines[header + 1 + later]}),
        )
    extra = reading.options.rows_under_header
    if extra is None:
        extra = _survey_rows(below)
        if extra:
            reading.tell("The question texts under the names were left out.")
        elif below and _describes_columns(rows[header], below[0], below[1:]):
            extra = 1
            reading.doubt(
                f"{unit.capitalize()} {lines[header + 1]} ({quoted(' '.join(below[0]))}) was left out: "
                "it seems to describe the columns.",
                Choice("Keep it as data", {"rows_under_header": 0}),
            )
    reading.understood["rows_under_header"] = extra
    names = rows[header]
    if extra == 1 and below:
        names = _grouped_names(names, below[0]) or names
    if header and len(set(names) - {""}) < n_filled(names):
        names = _grouped_names(rows[header - 1], names) or names
    return Layout(names, header + 1 + extra, unit, tuple(rows[header : header + 1 + extra]))


def _grouped_names(upper: Row, lower: Row) -> Row:
    """Names such as "Pre rt" from two rows, where "Pre" spans several columns. Empty if nothing does."""
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    continues = [bool(any(upper[:at]) and name and not group) for at, (group, name) in enumerate(pairs)] + [False]
    if n_filled(upper) < 2 or not any(continues):
        return []
    names, spanning = [], ""
    for at, (group, name) in enumerate(pairs):
        spanning = group or spanning
        names.append(f"{spanning} {name}".strip() if continues[at] or continues[at + 1] else group or name)
    return names


def _names_under_a_title(rows: list[Row]) -> int:
    """In a single column, the place of a word that follows a blank row and does not recur, though others do."""
    filled = [(at, "".join(row)) for at, row in enumerate(rows) if any(row)]
    if max(map(n_filled, rows)) > 1 or len(filled) < 4 or filled[1][0] == 1:
        return 0
    (at, word), others = filled[1], [text for _, text in filled[2:]]
    return at if is_word(word) and word not in others and len(set(others)) < len(others) else 0


def _second_table_of_words(rows: list[Row]) -> int:
    """The place of a row of words after a blank row, if nothing from there on shares a value with what is above."""
    for at in range(3, len(rows) - 2):
        if not any(rows[at - 1]) and n_filled(rows[at]) > 1 and not any(map(is_number, rows[at])):
            above, rest = _body(rows[:at]), _body(rows[at:])
            repeats = any(_recurs(row, above[:index]) for index, row in enumerate(above))
            return at if repeats and len(rest) > 2 and not any(_recurs(row, above) for row in rest) else 0
    return 0


def n_filled(row: Row) -> int:
    return sum(map(bool, row))


def _column(rows: list[Row], index: int) -> list[str]:
    return [row[index] for row in rows if index < len(row)]


def _body(rows: list[Row]) -> list[Row]:
    """Enough rows to judge the columns by; none that may be a footer."""
    return [row for row in rows if n_filled(row) > 1][:50] or [row for row in rows if any(row)][:50]


def _header(rows: list[Row]) -> int:
    """The first row that spans the table, unless a later one is plainly the header of what follows it."""
    most = max(map(n_filled, rows))
    usual = Counter(map(n_filled, filter(any, rows))).most_common(1)[0][0]

    def spans(row: Row) -> bool:
        return 2 * n_filled(row) > usual and (n_filled(row) > 1 or most == 1 or (len(row) == 2 and not row[0]))

    def is_comment(row: Row) -> bool:
        return bool(row) and row[0].startswith(_COMMENTS) and (n_filled(row) != usual or usual == 1)

    fallback = next(index for index, row in enumerate(rows) if any(row))
    first = next((index for index, row in enumerate(rows) if spans(row) and not is_comment(row)), fallback)
    if len(rows[fallback]) == 2 == most and not rows[fallback][0]:  # one column beside its row names
        first = fallback
    if _survey_rows(rows[first + 1 :]):
        return first
    for index in range(first + 1, min(first + MOST_TITLE_ROWS, len(rows) - 1)):
        row = rows[index]
        if row == rows[first]:
            break
        if not spans(row) or any(map(is_number, row)):
            continue
        body = _body(rows[index + 1 :])
        wider = len(set(row) - {""}) > max(len(set(other) - {""}) for other in rows[first:index])
        after_blank = not any(rows[index - 1])
        if (wider or after_blank) and not _recurs(row, body + rows[first:index]):
            heads_numbers = any(is_word(cell) and are_numbers(_column(body, at)) for at, cell in enumerate(row))
            if wider + after_blank + heads_numbers >= 2:
                first = index
    return first


def _recurs(row: Row, others: list[Row]) -> bool:
    return any(cell and cell in _column(others, at) for at, cell in enumerate(row))


def _survey_rows(below: list[Row]) -> int:
    """Qualtrics puts the question and an import id under each name, and SurveyMonkey the kind of answer."""
    if below and not any(below[0][:3]) and {"Response", "Open-Ended Response"} & set(below[0]):
        return 1
    filled = [at for at, row in enumerate(below[:6]) if any(row)][:2]
    return next((at + 1 for at in filled if any(cell.startswith('{"ImportId"') for cell in below[at][:3])), 0)


def _looks_like_data(header: Row, below: list[Row]) -> bool:
    body = _body([row for row in below if row != header])
    if not body or not any(header):
        return False
    columns = [(cell, _column(body, at)) for at, cell in enumerate(header)]
    if any(is_word(cell) and are_numbers(column) for cell, column in columns):
        return False
    if any(not cell and column and all(map(is_word, column)) for cell, column in columns):
        return False  # the corner above the labels of the rows
    numbers = [cell for cell in header if is_number(cell)]
    recurring = [cell in column for cell, column in columns if is_word(cell)]
    if not numbers:
        return bool(recurring) and all(recurring)
    values = [to_numbers([cell], fitting_marks([cell])[0])[0] for cell in numbers]
    series = len(values) > 1 and values == sorted(set(values))  # such as years, doses or the numbers of items
    return all(recurring) or any(recurring) or not series


def _describes_columns(names: Row, row: Row, below: list[Row]) -> bool:
    """Units or long labels: words above numbers, and nothing that the columns hold further down."""
    body = _body(below)
    if len(body) < 2 or n_filled(row) == 0 or any(map(is_number, row)) or _recurs(row, body):
        return False
    if not "".join(row).strip("-–—:"):  # no units, or a ruled line
        return True
    numeric = [are_numbers(_column(body, at)) for at in range(len(row))]
    over_numbers = [cell for cell, is_numeric in zip(row, numeric, strict=True) if is_numeric and is_word(cell)]
    over_words = [cell for cell, is_numeric in zip(row, numeric, strict=True) if not is_numeric and not is_gap(cell)]
    restates = any(
        cell and cell.replace(" ", "") == name.replace(" ", "") for cell, name in zip(row, names, strict=False)
    )
    if not over_numbers:
        return restates and not any(numeric) and any(" " in cell for cell in row)
    asks = len({cell for cell in over_numbers if " " in cell}) == sum(numeric) > 1  # the texts of questions
    return restates or asks or not over_words or over_numbers[0][0] in "(["
