"""Adding preparation steps, and starting an empty data set."""

from functools import partial
from typing import TYPE_CHECKING

from engine.data.edits import blank_table
from engine.data.steps import registry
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
        files = window.findChild(FileCommands)
        assert files is not None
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
        page.steps.replay.setMenu(files.replacer)

    def start_empty(self) -> None:
        self.session.add_dataset("New data", blank_table())

    def refresh(self) -> None:
        for action in self.starters:
            action.setEnabled(self.session.dataset is not None)
