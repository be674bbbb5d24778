"""One non-modal window for all the tools: options, answer and plots, side by side."""

from functools import partial

import pandas as pd
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialog, QHBoxLayout, QMenu, QStackedWidget, QTabBar, QVBoxLayout, QWidget

from engine.errors import InputError
from engine.results.blocks import Notice, Result, Table
from engine.tools.base import Tool
from gui.errors import show_error
from gui.focus import focus_first
from gui.forms.form import Form
from gui.output.clipboard import clipping_of, put
from gui.output.page_area import PageArea
from gui.output.plot_view import PlotView
from gui.output.result_page import ResultPage
from gui.state import Session
from gui.tools.forms import FORMS, DistributionForm
from gui.widgets import chain_tab_stops, label, scrolling


class ToolWindow(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Tools")
        self.setProperty("help_page", "tools")
        self._session = session
        self._waiting = False
        self._forms: dict[int, Form] = {}
        self.tabs, self._stack = QTabBar(), QStackedWidget()
        self.tabs.setAccessibleName("Tool")
        self.tabs.setExpanding(False)
        for kind in FORMS:
            self.tabs.addTab(kind.title)
        self._area = PageArea("Answer")
        self._area.copy_requested.connect(self._copy)
        self._area.menu_requested.connect(self._offer_copies)
        self.plots = [PlotView(), PlotView()]
        self.status = label(look="muted")
        self.status.setMargin(10)
        options, plots, columns = QVBoxLayout(), QVBoxLayout(), QHBoxLayout()
        options.addWidget(self._stack, 1)
        options.addWidget(self.status)
        for view in self.plots:
            plots.addWidget(view, 1)
        self._stack.setFixedWidth(310)
        self.status.setFixedWidth(310)
        columns.addLayout(options)
        columns.addWidget(self._area, 8)
        columns.addLayout(plots, 7)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 4, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.tabs)
        layout.addLayout(columns, 1)
        self.resize(1140, 600)
        self.tabs.currentChanged.connect(self._switch)
        session.data_worker.changed.connect(self._notice_cancelled)

    @property
    def form(self) -> Form:
        return self._forms[self.tabs.currentIndex()]

    def show_tool(self, index: int) -> None:
        self.tabs.setCurrentIndex(index)
        self._switch(index)
        self.show()
        self.raise_()
        self.activateWindow()
        focus_first(self.form)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        chain_tab_stops(self)
        return super().focusNextPrevChild(forwards)

    def _switch(self, index: int) -> None:
        if index not in self._forms:
            kind, form_kind = list(FORMS.items())[index]
            self._forms[index] = form = form_kind()
            form.display(kind(), form.data)
            form.edited.connect(self._compute)
            if isinstance(form, DistributionForm):
                form.simulation_requested.connect(self._simulate)
            area = scrolling(form)
            area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self._stack.addWidget(area)
        self._stack.setCurrentIndex(list(self._forms).index(index))
        self._compute(self.form.spec)

    def _compute(self, tool: Tool) -> None:
        self.form.display(tool, self.form.data)
        self.status.clear()
        self._session.data_worker.submit(tool.title, lambda progress: tool.run(), self._show, self._refuse, self)
        self._waiting = True

    def _refuse(self, error: InputError) -> None:
        self._show(Result(self.form.spec.title, "", (Notice(str(error), "warning"),)))

    @property
    def page(self) -> ResultPage:
        return self._area.page

    def _notice_cancelled(self) -> None:
        """An earlier answer must not stay beside options that it does not belong to."""
        if self._waiting and not self._session.data_worker.has(self):
            self._refuse(InputError("The calculation was stopped. Change an option to try again."))

    def _show(self, result: Result) -> None:
        self._waiting = False
        self._area.show_result(result)
        for view, plot in zip(self.plots, [*result.plots, None, None], strict=False):
            view.show_plot(plot)
        self.plots[1].setVisible(len(result.plots) > 1)

    def _copy(self, table: Table, language: str = "") -> None:
        put(clipping_of(table, language))
        self.status.setText("Copied the table.")

    def _offer_copies(self, table: Table, point: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for text, language in {
            "&Copy for Word or Excel": "",
            "Copy as &LaTeX": "LaTeX",
            "Copy as &Markdown": "Markdown",
        }.items():
            menu.addAction(text, partial(self._copy, table, language))
        menu.popup(point)

    def _simulate(self) -> None:
        tool = self.form.spec

        def add(made: tuple[str, pd.DataFrame]) -> None:
            self._session.add_dataset(*made)
            self.status.setText(f'Added to the main window as "{made[0]}".')

        self._session.data_worker.submit("Simulating", lambda progress: tool.simulate(), add, partial(show_error, self))
