"""One result, block under block."""

from collections import deque

from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from engine.results.blocks import Notice, Plot, Result, Table, Text
from engine.results.typography import on_screen
from gui import theme
from gui.output.table_view import TableView
from gui.turns import in_turn
from gui.widgets import button, clear, label, tooltip

LOOKS = {"finding": "", "body": "", "note": "muted", "heading": "heading", "code": "code"}
FIRST_TABLES = 2  # about a screenful
DELETED_AT_ONCE = 5  # blocks
BUTTON_ROOM = 28  # pixels around a button's text
LAYOUT_DEPTH = 5  # from a table up to the scroll area


class ResultPage(QFrame):
    """A long page is built a slice at a time, and only while it is on show, so that the window keeps moving."""

    grown = Signal()  # by a slice
    remedy_chosen = Signal(object)
    copy_requested = Signal(object)  # a table
    menu_requested = Signal(object, QPoint)  # for a table, at a point on the screen

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result
        self._tables: dict[str, TableView] = {}
        self._remedy_buttons: list[QPushButton] = []
        self._outdated = False
        self._waiting = deque(block for block in result.blocks if not isinstance(block, Plot))
        self.setProperty("look", "page")
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(18, 2, 18, 18)
        self._layout.setSpacing(7)
        self._layout.addWidget(label(on_screen(result.title), "title"))
        if result.subtitle:
            self._layout.addWidget(label(on_screen(result.subtitle), "muted"))
        self._layout.addStretch(1)

    @property
    def tables(self) -> dict[str, TableView]:
        self._build(len(self._waiting))
        return self._tables

    @property
    def remedy_buttons(self) -> list[QPushButton]:
        self._build(len(self._waiting))
        return self._remedy_buttons

    @property
    def is_built(self) -> bool:
        return not self._waiting

    def place_of(self, title: str) -> QRect | None:
        """Of a table with its heading and note, if it has been built."""
        box = self._tables[title].parentWidget() if title in self._tables else None
        return box.geometry() if box else None

    def set_outdated(self, outdated: bool) -> None:
        """A remedy was worked out for the options as they were."""
        self._outdated = outdated
        for remedy in self._remedy_buttons:
            remedy.setEnabled(not outdated)

    def discard(self) -> None:
        """Later, since it may be delivering the click that led here, and in slices, as it was built."""
        self.hide()
        self._waiting.clear()
        in_turn(self, self._dismantle)

    def _dismantle(self) -> None:
        clear(self._layout, DELETED_AT_ONCE)
        in_turn(self, self._dismantle if self._layout.count() else self.deleteLater)

    def showEvent(self, event: QShowEvent) -> None:
        self._build(FIRST_TABLES)

    def _build(self, n_tables: int = 1) -> None:
        if not self._waiting:
            return
        while self._waiting and n_tables:
            block, end = self._waiting.popleft(), self._layout.count() - 1
            if isinstance(block, Text):
                widget: QWidget = label(on_screen(block.text), LOOKS[block.role])
                widget.setContentsMargins(0, 8 * (block.role in ("heading", "code")), 0, 0)
            else:
                widget = self._notice(block) if isinstance(block, Notice) else self._table(block)
            self._layout.insertWidget(end, widget)
            widget.show()
            n_tables -= isinstance(block, Table)
        # A new height climbs one parent in each turn of the event loop, and a half-grown page would be painted.
        for _ in range(LAYOUT_DEPTH):
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        self.grown.emit()
        if self._waiting and self.isVisible():
            in_turn(self, self._build)

    def _notice(self, notice: Notice) -> QWidget:
        card = QFrame()
        card.setProperty("look", notice.severity)
        layout = QVBoxLayout(card)
        layout.addWidget(label(on_screen(notice.text)))
        needed = sum(self.fontMetrics().horizontalAdvance(remedy.label) + BUTTON_ROOM for remedy in notice.remedies)
        in_a_row = needed < (self.parentWidget() or self).width() - 2 * BUTTON_ROOM
        fixes = QHBoxLayout() if in_a_row else QVBoxLayout()
        for remedy in notice.remedies:
            fix = button(remedy.label, lambda remedy=remedy: self.remedy_chosen.emit(remedy))  # type: ignore[misc]
            fix.setMinimumWidth(60)
            fix.setToolTip(tooltip(remedy.label))
            fixes.addWidget(fix, alignment=Qt.AlignmentFlag.AlignLeft)
            fix.setEnabled(not self._outdated)
            self._remedy_buttons.append(fix)
        if notice.remedies:
            fixes.addStretch(in_a_row)
            layout.addLayout(fixes)
        return card

    def _table(self, table: Table) -> QWidget:
        box = QWidget()
        box.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        box.customContextMenuRequested.connect(lambda point: self.menu_requested.emit(table, box.mapToGlobal(point)))
        layout, header = QVBoxLayout(box), QHBoxLayout()
        layout.setContentsMargins(0, 8, 0, 0)
        layout.setSpacing(3)
        layout.addLayout(header)
        header.addWidget(label(on_screen(table.title), "heading"), 1)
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
        self._tables[table.title] = view = TableView(table)
        view.copy_requested.connect(self.copy_requested)
        layout.addWidget(view)
        if table.note:
            layout.addWidget(label(on_screen(table.note), "muted"))
        return box
