"""The version, and who and what the program owes."""

import platform
from functools import partial

from PySide6.QtCore import Qt, qVersion
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QLabel,
    QPlainTextEdit,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from engine import __version__
from engine.project.examples import examples
from gui.errors import show_error
from gui.help_pages import HOME
from gui.widgets import label
from gui.worker import Worker
from resources.licences import third_party_licences


class AboutDialog(QDialog):
    def __init__(self, worker: Worker, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("About LogitLab")
        self.setProperty("help_page", HOME)
        icon = QLabel()
        icon.setPixmap(self.windowIcon().pixmap(72))
        words, top = QVBoxLayout(), QHBoxLayout()
        words.addWidget(label(f"LogitLab {__version__}", "title"))
        words.addWidget(label("Mixed logit models, logistic regression and contingency tables."))
        built_on = f"Python {platform.python_version()}, Qt {qVersion()}"
        words.addWidget(label(f"Free under the MIT licence. It opens no network connection. {built_on}.", "muted"))
        top.setSpacing(14)
        top.addWidget(icon, alignment=Qt.AlignmentFlag.AlignTop)
        top.addLayout(words, 1)
        self.credits = QPlainTextEdit(readOnly=True)
        self.credits.setPlainText("\n\n".join(f"{example.title}\n{example.credit}" for example in examples()))
        self.licences = QPlainTextEdit(readOnly=True)
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Credits")
        for title, page in {"Example data": self.credits, "Third-party licences": self.licences}.items():
            page.setAccessibleName(title)
            self.tabs.addTab(page, title)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close, self)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addLayout(top)
        layout.addSpacing(8)
        layout.addWidget(self.tabs, 1)
        layout.addWidget(buttons)
        self.resize(680, 540)
        worker.submit(
            "Reading the licences",
            lambda progress: third_party_licences(),
            self.licences.setPlainText,
            partial(show_error, self),
        )
