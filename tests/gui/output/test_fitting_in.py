"""Labels where room is short."""

from PySide6.QtCore import QLocale, QSizeF
from PySide6.QtGui import QFont

from engine.results.blocks import Axis, Panel, Plot, make_series, make_table
from gui import theme
from gui.output.frame import Frame
from gui.output.lettering import sized
from gui.output.table_view import TableView


def test_crowded_categories_get_smaller_letters_before_any_is_skipped(qapp):
    names = tuple(f"s{i}" for i in range(20))
    plot = Plot("Modes", Axis("Mode"), Axis("", names), (Panel((make_series("points", range(20), range(20)),)),))
    sizes = []
    for height in 400, 240:
        frame = Frame(plot, QSizeF(340, height), sized(QFont(), 11), theme.LIGHT)
        labels = {text.lines[0]: text.font.pixelSize() for text in frame.texts if text.lines}
        assert labels.keys() >= set(names)
        sizes.append(labels["s0"])
    assert sizes[0] == 10 > sizes[1] >= 8


def test_a_long_interaction_breaks_between_its_factors(qtbot):
    term = "clause: subject vs object × phrase: pronoun vs lexical"
    view = TableView(make_table("Terms", {"Term": "text", "b": "number", "p": "p"}, [[term, 1.0, 0.5]]))
    qtbot.addWidget(view)
    view.resize(view.fontMetrics().horizontalAdvance(term) + 40, 100)
    view.show()
    shown = view.itemDelegateForColumn(0).displayText(term, QLocale())
    assert shown.splitlines() == ["clause: subject vs object ×", "phrase: pronoun vs lexical"]
    assert view.rowHeight(0) > 2 * view.fontMetrics().height()
    view.resize(view.maximumWidth() - 1, 100)
    assert view.horizontalHeader().length() == view.width()
