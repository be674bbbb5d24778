"""The dock with the selected analysis's form and its Run button."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from engine.analyses.base import Analysis
from gui.forms import form_kinds
from gui.forms.form import AnalysisForm
from gui.state import Session
from gui.widgets import at_top, button, chain_tab_stops, label, scrolling

STATUS_TEXT = {"fresh": "Up to date", "stale": "Out of date", "running": "Working…", "not run": "Ready"}


class OptionsPanel(QWidget):
    title_changed = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # a click on the grey button first ends the typing that wakes it
        self._forms: dict[type[Analysis], tuple[AnalysisForm, QWidget]] = {}
        self.form: AnalysisForm | None = None
        self._starters = QWidget()
        self._starter_list = QVBoxLayout(self._starters)
        self._starter_list.setSpacing(0)
        self._starter_list.addWidget(label("Start an analysis", "heading"))
        self._hint = at_top(self._starters)
        self._area = scrolling(self._hint)
        self._area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._status = label(look="muted")
        self.run_button = button("Run", session.run_current, "primary")
        self.run_button.setToolTip("Ctrl+Enter")
        footer = QHBoxLayout()
        footer.setContentsMargins(10, 4, 10, 6)
        footer.addWidget(self._status, 1)
        footer.addWidget(self.run_button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self._area, 1)
        layout.addLayout(footer)
        session.changed.connect(self._refresh)
        self._refresh()

    def focus_form(self) -> None:
        if self.form and self.form.fields:
            next(iter(self.form.fields.values())).widget.setFocus()

    def add_starter(self, action: QAction, new_section: bool) -> None:
        """Offered while no analysis is selected."""
        if new_section:
            self._starter_list.addSpacing(10)
        link = button(f" {action.text()}", action.trigger, "link")
        link.setIcon(action.icon())
        self._starter_list.addWidget(link)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        chain_tab_stops(self)
        return super().focusNextPrevChild(forwards)

    def _refresh(self) -> None:
        entry, data = self._session.entry, self._session.prepared(or_earlier=True)
        self.run_button.setVisible(entry is not None)
        self.title_changed.emit(entry.analysis.title if entry else "Options")
        if entry is None or data is None:
            self.form = None
            self._starters.setVisible(entry is None)
            self._put(self._hint)
            self._status.clear()
            return
        kind = type(entry.analysis)
        if kind not in self._forms:
            form = form_kinds()[kind]()
            form.edited.connect(self._session.change_analysis)
            self._forms[kind] = form, at_top(form)
        self.form, page = self._forms[kind]
        self.form.display(entry.analysis, data)
        self._put(page)
        status = self._session.status(entry)
        text = STATUS_TEXT.get(status) or entry.analysis.still_needed()
        self._status.setText("No result" if self._session.was_refused(entry) else text)
        self.run_button.setText(self.form.run_text)
        self.run_button.setEnabled(status in ("stale", "not run"))

    def _put(self, page: QWidget) -> None:
        """Forms that are not on show wait outside the window, where a change of theme need not restyle them."""
        if self._area.widget() is not page:
            self._area.takeWidget()
            self._area.setWidget(page)
