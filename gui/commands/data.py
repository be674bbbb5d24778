"""Adding preparation steps, and starting an empty data set."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QCursor

from engine.data.edits import blank_table
from engine.data.steps import registry
from gui import theme
from gui.commands import Commands
from gui.commands.files import FileCommands
from gui.data.steps import form_kinds

if TYPE_CHECKING:
    from gui.window import MainWindow


class DataCommands(Commands):
    order = 40

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        page, menu = window.data_page, window.menus["Data"]
        self.starters = []
        section = None
        for kind in registry().values():
            if section != kind.order // 100:
                menu.addSeparator()
                page.step_menu.addSeparator()
            section = kind.order // 100
            action = window.add_action("Data", f"{kind.title}…", partial(page.add_step, kind), form_kinds()[kind].icon)
            page.step_menu.addAction(action)
            self.starters.append(action)
        menu.addSeparator()
        window.add_action("Data", "&New empty data set", self.start_empty, icon="mdi6.table-plus")
        replay = QAction(theme.icon("mdi6.replay"), "Replay on new data", self)
        replay.setToolTip("Replace the data with another file or folder, keeping the steps and analyses")
        replay.triggered.connect(lambda: window.commands(FileCommands).replacer.popup(QCursor.pos()))
        page.steps.add_button(replay, with_text=True)

    def start_empty(self) -> None:
        self.session.add_dataset("New data", blank_table())

    def refresh(self) -> None:
        for action in self.starters:
            action.setEnabled(self.session.dataset is not None)
