"""Opening data and examples."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

import engine
from engine.project.examples import Example, examples
from gui.commands import Commands
from gui.errors import show_error

if TYPE_CHECKING:
    from gui.window import MainWindow


class FileCommands(Commands):
    order = 10

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        opener = window.add_action("File", "&Open…", self.choose, icon="mdi6.folder-open-outline", keys="Ctrl+O")
        window.toolbar.addAction(opener)
        window.start_page.add_action(opener, "Open a file")
        menu = window.menus["File"].addMenu("Open an e&xample")
        for example in examples():
            action = menu.addAction(example.title, partial(self.open_example, example))
            window.start_page.add_link("Examples", action, example.description)
        window.open_requested.connect(self.open)

    def choose(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self.window, "Open")
        if name:
            self.open(Path(name))

    def open(self, path: Path) -> None:
        self.session.data_worker.submit(
            f"Opening {path.name}",
            lambda progress: engine.read(path),
            partial(self.session.add_dataset, path.stem),
            partial(show_error, self.window),
        )

    def open_example(self, example: Example) -> None:
        self.session.data_worker.submit(
            f"Opening {example.title}",
            lambda progress: example.load(),
            lambda loaded: self.session.add_dataset(example.title, *loaded),
            partial(show_error, self.window),
        )
