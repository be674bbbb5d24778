"""The selected data set's steps, each with what it did."""

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QListWidgetItem, QToolButton, QVBoxLayout, QWidget

from engine.data.dataset import StepReport
from engine.data.steps.base import Step
from engine.project.variables import with_steps
from gui import theme
from gui.data.parts import tool_button
from gui.data.steps import form_kinds
from gui.state import Session
from gui.widgets import label


class StepList(QWidget):
    edit_requested = Signal(int)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._steps: tuple[Step, ...] = ()
        self._reports: tuple[StepReport, ...] = ()
        self.list = QListWidget()
        self.list.setAccessibleName("Preparation steps")
        self.list.setFrameShape(QListWidget.Shape.NoFrame)
        self.list.setWordWrap(True)
        self.list.setSpacing(2)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        bar = QHBoxLayout()
        bar.setContentsMargins(8, 2, 4, 2)
        bar.setSpacing(0)
        bar.addWidget(label("Preparation steps", "heading", wrap=False), 1)
        for text, icon, keys, slot in (
            ("Edit step", "mdi6.pencil-outline", "Return", self._edit),
            ("Move up", "mdi6.arrow-up", "Ctrl+Up", lambda: self._move(-1)),
            ("Move down", "mdi6.arrow-down", "Ctrl+Down", lambda: self._move(1)),
            ("Remove step", "mdi6.trash-can-outline", "Del", self._remove),
        ):
            action = QAction(theme.icon(icon), text, self)
            action.setShortcut(keys)
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            action.triggered.connect(slot)
            self.list.addAction(action)
            widget = QToolButton(autoRaise=True)
            widget.setDefaultAction(action)
            widget.setAccessibleName(text)
            bar.addWidget(widget)
        self.replay = tool_button("Replay on new data", "mdi6.replay")  # the commands give it its menu
        self.replay.setToolTip("Replace the data with another file or folder, keeping the steps and analyses")
        self.replay.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        bar.addWidget(self.replay)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(bar)
        layout.addWidget(self.list)
        self.list.itemChanged.connect(self._on_ticked)
        self.list.itemDoubleClicked.connect(self._edit)
        self.list.currentRowChanged.connect(self._enable)
        session.changed.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        dataset = self._session.dataset
        steps = dataset.recipe.steps if dataset else ()
        prepared = self._session.attempted(dataset.id) if dataset else None
        reports = prepared.reports if prepared else self._reports if steps == self._steps else ()
        self.setVisible(bool(steps))
        if (steps, reports) == (self._steps, self._reports):
            return
        added, self._steps, self._reports = len(steps) > len(self._steps), steps, reports
        self._fill()
        if added:
            self.list.setCurrentRow(len(steps) - 1)
        self._enable()

    def _fill(self) -> None:
        with QSignalBlocker(self.list):
            while self.list.count() > len(self._steps):
                self.list.takeItem(len(self._steps))
            for index, step in enumerate(self._steps):
                item = self.list.item(index) or QListWidgetItem(self.list)
                self._describe(item, index, step, self._reports[index] if self._reports else None)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._steps:  # a selected icon has the theme's colour
            self._fill()

    def _describe(self, item: QListWidgetItem, index: int, step: Step, report: StepReport | None) -> None:
        text = f"{step.label()}."
        if not step.enabled:
            text += " Switched off."
        elif report and report.error:
            text += f" Failed: {report.error}"
        elif report:
            text = report.sentence or f"{text} Not applied, because of the error above."
        item.setText(f"{index + 1}. {text}")
        item.setIcon(theme.icon("mdi6.alert-outline" if report and report.error else form_kinds()[type(step)].icon))
        item.setCheckState(Qt.CheckState.Checked if step.enabled else Qt.CheckState.Unchecked)

    def _enable(self) -> None:
        row = self.list.currentRow()
        allowed = (row >= 0, row > 0, 0 <= row < len(self._steps) - 1, row >= 0)
        for action, enabled in zip(self.list.actions(), allowed, strict=True):
            action.setEnabled(enabled)

    def _commit(self, text: str, steps: list[Step]) -> None:
        self._session.commit(text, with_steps(self._session.project, self._session.selection[0], tuple(steps)))

    def switch(self, row: int, *, on: bool) -> None:
        steps = list(self._steps)
        steps[row] = steps[row].but(enabled=on)
        self._commit(f"switch {'on' if on else 'off'} a step", steps)

    def _on_ticked(self, item: QListWidgetItem) -> None:
        self.list.setCurrentItem(item)
        self.switch(self.list.row(item), on=item.checkState() == Qt.CheckState.Checked)

    def _edit(self) -> None:
        self.edit_requested.emit(self.list.currentRow())

    def _move(self, by: int) -> None:
        row, steps = self.list.currentRow(), list(self._steps)
        steps.insert(row + by, steps.pop(row))
        self._commit("move a step", steps)
        self.list.setCurrentRow(row + by)

    def _remove(self) -> None:
        row = self.list.currentRow()
        self._commit("remove a step", [step for index, step in enumerate(self._steps) if index != row])
