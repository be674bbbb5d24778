"""How long the grid holds the GUI thread, on a simulated table of a million rows and ten columns."""

import argparse
import time

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from engine.data.simulated import simulated_trials
from engine.data.steps.filter import Filter
from engine.project.variables import with_steps
from tests.benchmarks.watching import scratch_window, watch


def table_of(rows):
    table, rng = simulated_trials(rows // 100, 100), np.random.default_rng(1)
    trial = pd.Categorical.from_codes(np.arange(len(table)), [f"t{number}" for number in range(len(table))])
    return table.assign(rt=rng.lognormal(6, 0.4, len(table)), trial=trial)  # text that differs in every row


def actions(window, table):
    session, page = window.session, window.data_page
    grid, edits, bar = page.grid, page.edits, page.grid.verticalScrollBar()

    def type_text(column, text):
        grid.go_to(len(table) // 2, column)
        grid.setFocus()
        QTest.keyClick(grid, text[0])
        QTest.keyClicks(QApplication.focusWidget(), text[1:])
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)

    def paste():
        grid.go_to(1000, 7)
        QApplication.clipboard().setText("1\t2\n" * 10_000)
        edits.paste()

    def add_filter():
        session.commit("step", with_steps(session.project, session.selection[0], (Filter.demonstration()[1],)))

    def close_dialogs():
        for dialog in window.findChildren(QDialog):
            dialog.reject()

    yield "Show the table", lambda: session.add_dataset("Simulated", table)
    yield "Scroll a page", lambda: bar.setValue(bar.pageStep())
    yield "Scroll to the end", lambda: bar.setValue(bar.maximum())
    yield "Select a column", lambda: grid.selectColumn(3)
    yield "Copy that column", edits.copy
    yield "Select all", grid.selectAll
    yield "Scroll with all selected", lambda: bar.setValue(bar.maximum() // 2)
    yield "Clear all cells", edits.clear
    yield "Undo", session.history.undo
    yield "Type a number", lambda: type_text(8, "512")
    yield "Type a new level", lambda: type_text(0, "new")
    yield "Type in the column of distinct texts", lambda: type_text(9, "new")
    yield "Paste 20,000 cells", paste
    yield "Insert a row", edits.insert_rows
    yield "Delete a row", edits.delete_rows
    yield "Sort", lambda: grid.sort("rt", True)
    yield "Find", lambda: grid.search("s77")
    yield "Add a filter", add_filter
    yield "Type under the filter", lambda: type_text(8, "256")
    yield "Open the variable editor", lambda: page.edit_variable("rt")
    yield "Close it", close_dialogs
    yield "Preview the filter", lambda: page.edit_step(0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--cpu", action="store_true", help="count the GUI thread's own CPU time, for a busy machine")
    options = parser.parse_args()
    clock = time.thread_time if options.cpu else time.perf_counter
    with scratch_window() as (window, _):
        watch(window, lambda: window.session.add_dataset("First", pd.DataFrame({"x": [1.0]})))
        print(f"| {options.rows:,} rows | GUI thread held (ms) | Finished after (ms) |\n|---|---:|---:|")
        for name, action in actions(window, table_of(options.rows)):
            seen = watch(window, action, clock)
            print(f"| {name} | {1000 * seen.stall:.0f} | {1000 * seen.seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()
