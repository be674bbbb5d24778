import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gui.commands.tools import TOOLS, ToolCommands
from tests.driving import choose, click, find_button, menu_action, settle


def open_tool(window, title):
    menu_action(window, "Tools", title).trigger()
    settle(window)
    return window.commands(ToolCommands).tool_window


def type_into(window, widget, text):
    widget.setFocus()
    widget.selectAll()
    QTest.keyClicks(widget, text)
    settle(window)


def shown(tools, title):
    model = tools.page.tables[title].model()
    return {model.index(row, 0).data(): model.index(row, 1).data() for row in range(model.rowCount())}


def test_every_tool_and_choice_answers_and_plots_without_data(window):
    for title in (text.replace("&", "") for text in TOOLS):
        tools = open_tool(window, title)
        assert tools.tabs.tabText(tools.tabs.currentIndex()) == title and not tools.isModal()
        assert "" not in tools.form.fields
        first = next(iter(tools.form.fields.values())).widget
        for index in range(first.count() if hasattr(first, "count") else 1):
            if hasattr(first, "count"):
                choose(first, first.itemText(index))
                settle(window)
            assert tools.page.tables and not tools.page.result.notices
            assert tools.plots[0].canvas.ci.items and all(table.guide for table in tools.page.result.tables.values())
    assert not window.session.project.datasets


def test_the_answer_follows_the_typing(window):
    tools = open_tool(window, "Distributions")
    type_into(window, tools.form.fields["Value"].widget, "14")
    assert shown(tools, "Probabilities")["P(X ≥ 14)"] == "2.9512e−05"
    type_into(window, tools.form.fields["P(success)"].widget, "0.5")
    assert shown(tools, "Probabilities")["P(X ≥ 14)"] == "0.057659"


@pytest.mark.parametrize("typed", ["1.05", "1,05"])
def test_decimals_can_be_typed_with_a_point_or_a_comma(window, typed):
    tools = open_tool(window, "Distributions")
    type_into(window, tools.form.fields["Value"].widget, typed)
    assert tools.form.spec.value == 1.05


def test_simulation_adds_a_data_set_that_undo_removes(window):
    tools = open_tool(window, "Distributions")
    type_into(window, tools.form.fields["Draws"].widget, "25")
    click(find_button(tools, "Simulate into a new data set"))
    settle(window)
    assert window.session.dataset.name.startswith("Simulated: Binomial")
    assert window.session.prepared().table.equals(tools.form.spec.simulate()[1]) and tools.form.spec.draws == 25
    window.session.history.undo()
    assert not window.session.project.datasets


def test_changing_the_scale_keeps_the_chance(window):
    tools = open_tool(window, "Probability")
    choose(tools.form.fields["I have"].widget, "Odds")
    assert tools.form.fields["Value"].widget.text() == "4"
    type_into(window, tools.form.fields["Value"].widget, "7 to 1 against")
    assert shown(tools, "The three scales") == {"As typed": "0.125"}


def test_an_equation_gets_a_box_for_each_predictor(window):
    tools = open_tool(window, "Logistic equation")
    line, values = tools.form.fields["Equation"].widget, tools.form.fields["Predictors"]
    type_into(window, line, "-0.0211 + 0.0345 x1 + 0.0421 x2")
    assert list(values.boxes) == ["x1", "x2"]
    type_into(window, values.boxes["x1"], "34.32")
    type_into(window, values.boxes["x2"], "16.41")
    choose(values.along, "x2")
    settle(window)
    assert shown(tools, "Prediction")["Logit"] == "1.8538" and tools.plots[1].plot.x.label == "x2"
    QTest.keyClick(line, Qt.Key.Key_Plus)
    settle(window)
    assert "not finished" in tools.page.result.notices[0].text
    assert not tools.page.tables and tools.plots[0].plot is None and values.boxes["x1"].value() == 34.32


def test_a_table_can_be_copied_without_data(window):
    tools = open_tool(window, "Likelihood")
    click(find_button(tools, "Copy Estimate"))
    assert "3.3651" in QApplication.clipboard().text()
    QApplication.clipboard().clear()


def test_cancelling_leaves_no_earlier_answer_on_show(window):
    tools = open_tool(window, "Likelihood")
    QTest.keyClick(tools.form.fields["Trials"].widget, Qt.Key.Key_Up)
    window.session.cancel()
    assert not tools.page.tables and "stopped" in tools.page.result.notices[0].text
