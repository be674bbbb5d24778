"""Shows one Markdown page of the manual. It reads nothing outside the manual's folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, Qt, QTimer, QUrl
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QImage,
    QResizeEvent,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextTable,
)
from PySide6.QtWidgets import QFrame, QTextBrowser, QTextEdit

from gui import theme
from gui.help_pages import anchor

MARGIN = 22
MOST_HIGHLIGHTS = 300


class HelpBrowser(QTextBrowser):
    def __init__(self, folder: Path) -> None:
        self._page: QTextDocument | None = None
        super().__init__()
        self._folder = folder.resolve()
        self._markdown, self._query, self._image_width = "", "", 0
        self.setAccessibleName("Page")
        self.setOpenLinks(False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._redraw = QTimer(self, singleShot=True, interval=80)
        self._redraw.timeout.connect(self._render_in_place)

    def show_markdown(self, markdown: str) -> None:
        self._markdown, self._image_width = markdown, self._room()
        document = QTextDocument(self)
        font = self.font()
        font.setPointSizeF(max(font.pointSizeF(), 10))
        document.setDefaultFont(font)
        document.setUndoRedoEnabled(False)
        features = QTextDocument.MarkdownFeature
        document.setMarkdown(markdown, features.MarkdownDialectGitHub | features.MarkdownNoHTML)
        document.setDocumentMargin(MARGIN)
        _style(document)
        self.setExtraSelections([])
        self.setDocument(document)
        self.verticalScrollBar().setValue(0)
        if self._page:
            self._page.deleteLater()
        self._page = document

    def scroll_to(self, position: int) -> None:
        self.document().documentLayout().blockBoundingRect(self.document().lastBlock())  # finishes the layout
        self.verticalScrollBar().setValue(position)

    def _scroll_to_block(self, block: QTextBlock) -> None:
        self.scroll_to(round(self.document().documentLayout().blockBoundingRect(block).top()) - MARGIN)

    def go_to_heading(self, name: str) -> None:
        for block in _blocks(self.document()):
            if block.blockFormat().headingLevel() and anchor(block.text()) == name:
                self._scroll_to_block(block)
                return

    def highlight(self, query: str) -> None:
        """Mark the words, and bring the phrase, or else the first of them, into view."""
        self._query, document = query, self.document()
        selections: list[Any] = []
        for word in query.split():
            cursor = document.find(word)
            while not cursor.isNull() and len(selections) < MOST_HIGHLIGHTS:
                selection: Any = QTextEdit.ExtraSelection()
                selection.cursor = cursor
                selection.format.setBackground(QColor("#ffd866"))
                selection.format.setForeground(QColor(theme.LIGHT.text))
                selections.append(selection)
                cursor = document.find(word, cursor)
        self.setExtraSelections(selections)
        if selections:
            phrase = document.find(query.strip())
            self._scroll_to_block((selections[0].cursor if phrase.isNull() else phrase).block())

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """An image of the manual, no wider than the page. Given no image, Qt would try to open the name itself."""
        path = (self._folder / QUrl(name).path()).resolve()
        image = QImage(str(path)) if QUrl(name).isRelative() and path.is_relative_to(self._folder) else QImage()
        if image.isNull():
            image = QImage(1, 1, QImage.Format.Format_ARGB32)
            image.fill(Qt.GlobalColor.transparent)
        ratio, width = self.devicePixelRatioF(), min(image.width(), self._image_width)
        image = image.scaledToWidth(round(width * ratio), Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image

    def _room(self) -> int:
        return max(100, self.width() - self.verticalScrollBar().sizeHint().width() - 2 * MARGIN - 4)

    def _render_in_place(self) -> None:
        position = self.verticalScrollBar().value()
        self.show_markdown(self._markdown)
        self.highlight(self._query)
        self.scroll_to(position)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if "![" in self._markdown and self._room() != self._image_width:
            self._redraw.start()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._page:
            self._redraw.start()


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    return (document.findBlockByNumber(number) for number in range(document.blockCount()))


def _style(document: QTextDocument) -> None:
    """Qt's Markdown ignores style sheets, so space and colour are given to each block and table."""
    colours, editor = theme.colours(), QTextCursor(document)
    editor.beginEditBlock()
    for block in _blocks(document):
        cursor, form = QTextCursor(block), block.blockFormat()
        if form.headingLevel():
            form.setTopMargin(18 if block.blockNumber() else 0)
            form.setBottomMargin(6)
        elif form.hasProperty(QTextFormat.Property.BlockCodeLanguage):
            form.setBackground(QColor(colours.window))
            form.setNonBreakableLines(False)
        elif block.textList():
            form.setTopMargin(2)
            form.setBottomMargin(2)
        cursor.setBlockFormat(form)
        for span in block.textFormats():
            letters = span.format
            if letters.fontFixedPitch() or form.hasProperty(QTextFormat.Property.BlockCodeLanguage):
                fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
                letters.setFontFamilies(["Consolas", "Menlo", "DejaVu Sans Mono", fixed])
                letters.setFontStyleHint(QFont.StyleHint.Monospace)
                letters.setFontPointSize(document.defaultFont().pointSizeF() * 0.92)
                cursor.setPosition(start := block.position() + span.start)
                cursor.setPosition(start + span.length, QTextCursor.MoveMode.KeepAnchor)
                cursor.setCharFormat(letters)
    for table in document.rootFrame().childFrames():
        if isinstance(table, QTextTable):
            ruled = table.format()
            ruled.setBorder(1)
            ruled.setBorderCollapse(True)
            ruled.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
            ruled.setBorderBrush(QColor(colours.line))
            ruled.setCellPadding(5)
            ruled.setTopMargin(6)
            ruled.setBottomMargin(6)
            table.setFormat(ruled)
    editor.endEditBlock()
