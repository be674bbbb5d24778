"""A scrolling place for one result page after another."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea, QVBoxLayout, QWidget

from engine.results.blocks import Result
from gui.output.result_page import ResultPage

MARGIN = 18  # pixels, under a table that is scrolled to


class PageArea(QScrollArea):
    remedy_chosen = Signal(object)
    copy_requested = Signal(object)  # a table
    menu_requested = Signal(object, QPoint)  # for a table, at a point on the screen

    def __init__(self, name: str) -> None:
        super().__init__()
        self.page = ResultPage(Result("", "", ()))
        self._position = 0  # where the user last scrolled to; a new page returns there as it grows
        self._added = ""
        holder = QWidget()  # stays in the area, because taking a page out of one restyles all of it
        self._holder = QVBoxLayout(holder)
        self._holder.setContentsMargins(0, 0, 0, 0)
        self._holder.addWidget(self.page)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidgetResizable(True)
        self.setWidget(holder)
        self.cover = QLabel(self)  # a picture of the old page, until the new one has grown down to the same place
        self.cover.hide()
        self.verticalScrollBar().actionTriggered.connect(self._keep_position)
        self.verticalScrollBar().rangeChanged.connect(self._restore_position)

    def show_result(self, result: Result, *, is_update: bool = True) -> None:
        """An update of the same analysis keeps the reader's place."""
        self._position = self._position if is_update else 0
        self._added = _added_table(self.page.result, result) if is_update else ""
        if self._position and self.isVisible() and self.cover.isHidden():
            self.cover.setPixmap(self.grab())
            self.cover.setGeometry(self.rect())
            self.cover.show()
            self.cover.raise_()
        self._holder.removeWidget(self.page)
        self.page.discard()
        self.page = ResultPage(result)
        self.page.grown.connect(self._on_growth)
        self.page.remedy_chosen.connect(self.remedy_chosen)
        self.page.copy_requested.connect(self.copy_requested)
        self.page.menu_requested.connect(self.menu_requested)
        self._holder.addWidget(self.page)
        self.page.show()
        self._on_growth()

    def _keep_position(self) -> None:
        self._position = self.verticalScrollBar().sliderPosition()

    def _restore_position(self) -> None:
        self.verticalScrollBar().setValue(self._position)

    def _on_growth(self) -> None:
        if place := self.page.place_of(self._added):  # or an option whose table is far down would seem to do nothing
            self._added, lowest = "", place.bottom() + MARGIN - self.viewport().height()
            self._position = min(max(self._position, lowest), place.top())
        self._restore_position()
        if self.page.is_built or self.verticalScrollBar().maximum() >= self._position:
            self.cover.hide()


def _added_table(old: Result, new: Result) -> str:
    """The title of the first table that was added, if the findings are as they were."""
    is_extended = old.tables and old.tables.keys() < new.tables.keys() and old.findings == new.findings
    return next(title for title in new.tables if title not in old.tables) if is_extended else ""
