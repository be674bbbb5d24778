"""One result, block under block."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from engine.results.blocks import Notice, Result, Table, Text
from engine.results.typography import left_to_right
from gui import theme
from gui.output.table_view import TableView
from gui.widgets import button, label, tooltip

LOOKS = {"finding": "", "body": "", "note": "muted", "heading": "heading", "code": "code"}


class ResultPage(QFrame):
    remedy_chosen = Signal(object)
    copy_requested = Signal(object)  # a table
    menu_requested = Signal(object, QPoint)  # for a table, at a point on the screen

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result
        self.tables: dict[str, TableView] = {}
        self.remedy_buttons: list[QPushButton] = []
        self.setProperty("look", "page")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(18, 2, 18, 18)
        layout.setSpacing(7)
        layout.addWidget(label(left_to_right(result.title), "title"))
        if result.subtitle:
            layout.addWidget(label(left_to_right(result.subtitle), "muted"))
        for block in result.blocks:
            if isinstance(block, Text):
                layout.addSpacing(8 * (block.role in ("heading", "code")))
                layout.addWidget(label(left_to_right(block.text), LOOKS[block.role]))
            elif isinstance(block, Notice):
                layout.addWidget(self._notice(block))
            elif isinstance(block, Table):
                layout.addWidget(self._table(block))
        layout.addStretch(1)

    def _notice(self, notice: Notice) -> QWidget:
        card = QFrame()
        card.setProperty("look", notice.severity)
        layout = QVBoxLayout(card)
        layout.addWidget(label(left_to_right(notice.text)))
        for remedy in notice.remedies:
            fix = button(remedy.label, lambda remedy=remedy: self.remedy_chosen.emit(remedy))  # type: ignore[misc]
            fix.setMinimumWidth(60)
            fix.setToolTip(tooltip(remedy.label))
            layout.addWidget(fix, alignment=Qt.AlignmentFlag.AlignLeft)
            self.remedy_buttons.append(fix)
        return card

    def _table(self, table: Table) -> QWidget:
        box = QWidget()
        box.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        box.customContextMenuRequested.connect(lambda point: self.menu_requested.emit(table, box.mapToGlobal(point)))
        layout, header = QVBoxLayout(box), QHBoxLayout()
        layout.setContentsMargins(0, 8, 0, 0)
        layout.setSpacing(3)
        layout.addLayout(header)
        header.addWidget(label(left_to_right(table.title), "heading"), 1)
        if table.guide:
            guide = label(table.guide, "info")
            guide.setMargin(8)
            layout.addWidget(guide)
            guide.hide()
            header.addWidget(button("How to read this", lambda: guide.setVisible(guide.isHidden()), "link"))
        copy = button("Copy", lambda: self.copy_requested.emit(table), "link")
        copy.setAccessibleName(f"Copy {table.title}")
        copy.setToolTip("Copy this table for Word or Excel")
        more: QPushButton = button(
            "", lambda: self.menu_requested.emit(table, more.mapToGlobal(more.rect().bottomLeft())), "link"
        )
        more.setIcon(theme.icon("mdi6.chevron-down"))
        more.setAccessibleName(f"Other ways to copy {table.title}")
        more.setToolTip("Copy as LaTeX or Markdown")
        header.setSpacing(0)
        header.addSpacing(10)
        header.addWidget(copy)
        header.addWidget(more)
        self.tables[table.title] = view = TableView(table)
        view.copy_requested.connect(self.copy_requested)
        layout.addWidget(view)
        if table.note:
            layout.addWidget(label(left_to_right(table.note), "muted"))
        return box
