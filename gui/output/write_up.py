"""The paragraphs for a paper, to read and copy."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QHBoxLayout, QTextBrowser, QVBoxLayout, QWidget

from engine.results.report import OUT_OF_DATE, Section
from engine.results.web import text_clipping
from gui.output.clipboard import put
from gui.widgets import button, label


class WriteUpDialog(QDialog):
    def __init__(self, parent: QWidget, section: Section) -> None:
        super().__init__(parent)
        self.setWindowTitle("Write it up")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("help_page", "reports#notes-and-the-write-up")
        self.resize(700, 560)
        self._mark = [f"[Out of date. {OUT_OF_DATE}]"] * section.outdated
        layout = QVBoxLayout(self)
        if section.outdated:
            warning = label(f"Out of date. {OUT_OF_DATE}", "warning")
            warning.setMargin(8)
            layout.addWidget(warning)
        paragraphs = {"Method": section.methods, "Results": section.result.write_up}
        for name, text in paragraphs.items():
            if text:
                header, view = QHBoxLayout(), QTextBrowser()
                header.addWidget(label(name, "heading"), 1)
                header.addWidget(button(f"Copy the {name.lower()}", partial(self._copy, [text]), "link"))
                view.setAccessibleName(name)
                view.setHtml(text_clipping([text]))
                layout.addLayout(header)
                layout.addWidget(view, 200 + len(text))  # the longer paragraph gets more room
        self.status = label("Written from the numbers of this result. Read it before you use it.", "muted")
        footer = QHBoxLayout()
        footer.addWidget(self.status, 1)
        footer.addWidget(button("Close", self.reject))
        copy_all = button("Copy all", partial(self._copy, list(filter(None, paragraphs.values()))), "primary")
        footer.addWidget(copy_all)
        layout.addLayout(footer)
        copy_all.setDefault(True)
        copy_all.setFocus()

    def _copy(self, paragraphs: list[str]) -> None:
        paragraphs = [*self._mark, *paragraphs]
        put({"text/html": text_clipping(paragraphs), "text/plain": "\n\n".join(paragraphs)})
        self.status.setText("Copied.")
