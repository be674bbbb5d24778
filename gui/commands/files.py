"""Opening data and examples, replacing data, and saving the prepared table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, QTimer, Signal
from PySide6.QtWidgets import QApplication, QFileDialog

from engine.data.dataset import with_new_raw
from engine.data.readers import FORMATS, SUFFIXES, Source, attempt, name_of
from engine.data.readers.options import NoRows, Reading, ReadOptions, quoted
from engine.data.writers import write_table
from engine.project.archive import SUFFIX
from engine.project.examples import Example, examples
from engine.results.formats import listed
from gui.commands import Commands
from gui.data.import_dialog import ImportDialog
from gui.errors import show_error
from gui.output.saving import ask_for_path
from gui.status_bar import size_of

if TYPE_CHECKING:
    from gui.window import MainWindow

TABLE_FORMATS = {".csv": "CSV", ".xlsx": "Excel workbook", ".sav": "SPSS"}


def _filter(name: str, suffixes: tuple[str, ...]) -> str:
    return f"{name} ({' '.join(f'*{suffix}' for suffix in suffixes).replace('*.rdata', '*.rdata *.RData')})"


def _last_folder() -> Path:
    return Path(str(QSettings().value("folder", str(Path.home()))))


def remember_folder(folder: Path) -> None:
    """Open will start there."""
    QSettings().setValue("folder", str(folder))


def _remembered(name: str) -> Path | None:
    if name:
        remember_folder(Path(name).parent)
    return Path(name) if name else None


class FileCommands(Commands):
    order = 10
    project_chosen = Signal(Path)

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.opener = window.add_action("File", "&Open…", self.choose, icon="mdi6.folder-open-outline", keys="Ctrl+O")
        window.toolbar.addAction(self.opener)
        window.start_page.add_action(self.opener, "Open a file")
        folder = window.add_action("File", "Open a &folder…", self.choose_folder, icon="mdi6.folder-multiple-outline")
        window.start_page.add_action(folder, "Open a folder")
        window.add_action("File", "Open with a pre&view…", partial(self.choose, preview=True), keys="Ctrl+Shift+O")
        window.add_action("File", "Open the clip&board", self.open_clipboard, icon="mdi6.clipboard-outline")
        self.example_menu = window.menus["File"].addMenu("Open an e&xample")
        for example in examples():
            action = self.example_menu.addAction(example.title, partial(self.open_example, example))
            window.start_page.add_example(action, example.description)
        self.data_section = window.menus["File"].addSeparator()
        self.replacer = window.menus["File"].addMenu("Replace the &data")
        self.replacer.addAction("With a &file…", self.replace_with_file)
        self.replacer.addAction("With a f&older…", self.replace_with_folder)
        self.saver = window.add_action("File", "Save the prepared &table…", self.save_table)
        self._dropped: list[Path] = []
        self._drop_job = object()
        window.open_requested.connect(self._on_dropped)

    def refresh(self) -> None:
        self.replacer.setEnabled(self.session.dataset is not None)
        self.saver.setEnabled(self.session.prepared() is not None)

    # Opening

    def _ask_for_file(self, title: str, also: tuple[str, ...] = ()) -> Path | None:
        filters = [_filter("All that LogitLab opens", also + SUFFIXES), *map(_filter, FORMATS, FORMATS.values())]
        name, _ = QFileDialog.getOpenFileName(
            self.window, title, str(_last_folder()), ";;".join([*filters, "All files (*)"])
        )
        return _remembered(name)

    def _ask_for_folder(self, title: str) -> Path | None:
        return _remembered(QFileDialog.getExistingDirectory(self.window, title, str(_last_folder())))

    def choose(self, *, preview: bool = False) -> None:
        if path := self._ask_for_file("Open", (SUFFIX,)):
            self.open(path, preview=preview)

    def choose_folder(self) -> None:
        if path := self._ask_for_folder("Open a folder of files with the same columns"):
            self.open(path)

    def open(self, path: Path, *, preview: bool = False, key: object = None) -> None:
        if path.suffix.lower() == SUFFIX:
            self.project_chosen.emit(path)
        else:
            name = path.absolute().name if path.is_dir() else path.stem
            self._read([path], ReadOptions(), partial(self._add, name), preview=preview, key=key)

    def open_clipboard(self) -> None:
        self._read(QApplication.clipboard().text(), ReadOptions(), partial(self._add, "Pasted data"))

    def open_example(self, example: Example) -> None:
        self.session.data_worker.submit(
            f"Opening {example.title}",
            lambda progress: example.load(),
            lambda loaded: self.session.add_dataset(example.title, *loaded),
            partial(show_error, self.window),
        )

    def _on_dropped(self, path: Path) -> None:
        """The files of one drop arrive one by one. Those of one format are offered as a stack."""
        if not self._dropped:
            self._drop_job = object()
            QTimer.singleShot(0, self, self._end_drop)
        alike = not self._dropped or path.suffix.lower() == self._dropped[0].suffix.lower()
        if path.suffix.lower() not in SUFFIXES or not alike:
            self.open(path)
            return
        self._dropped.append(path)
        if len(self._dropped) == 1:
            self.open(path, key=self._drop_job)
        else:
            add = partial(self._add, path.absolute().parent.name)
            self._read(sorted(self._dropped), ReadOptions(), add, preview=True, key=self._drop_job)

    def _end_drop(self) -> None:
        self._dropped = []

    def _read(
        self,
        source: Source,
        options: ReadOptions,
        use: Callable[[Reading], None],
        *,
        preview: bool = False,
        verb: str = "Open",
        check: Callable[[Reading], None] = lambda _: None,
        key: object = None,
    ) -> None:
        """A file that leaves no doubt is used at once. Any other opens the dialog, if its options could help."""

        def done(reading: Reading) -> None:
            several = not isinstance(source, str) and len(source) > 1
            hopeless = isinstance(reading.refusal, NoRows) or not (reading.understood or reading.sheets)
            if reading.refusal and hopeless and not several and options == ReadOptions():
                show_error(self.window, reading.refusal)
                return
            check(reading)
            if reading.refusal or reading.doubts or preview:
                dialog = ImportDialog(self.window, self.session.data_worker, source, reading, verb)
                dialog.chosen.connect(use)
                if several:
                    dialog.add_button("Open separately", partial(self._separate, dialog, source))
                dialog.open()
            else:
                use(reading)
                if reading.notes:
                    self.window.status.say(" ".join([f"{size_of(reading.table)}.", *(n.text for n in reading.notes)]))

        work, refused = partial(attempt, source, options), partial(show_error, self.window)
        self.session.data_worker.submit(f"Opening {name_of(source)}", work, done, refused, key)

    def _separate(self, dialog: ImportDialog, paths: Source) -> None:
        dialog.reject()
        for path in paths:
            self.open(Path(path))

    def _add(self, name: str, reading: Reading) -> None:
        self.session.add_dataset(name, reading.table, source=reading.options.as_source())
        self.window.data_page.setFocus()

    # Replacing and saving the selected data

    def replace_with_file(self) -> None:
        self._replace(self._ask_for_file("Replace the data, keeping the steps and analyses"))

    def replace_with_folder(self) -> None:
        self._replace(self._ask_for_folder("Replace the data, keeping the steps and analyses"))

    def _replace(self, path: Path | None) -> None:
        dataset = self.session.dataset
        if path is None or dataset is None:
            return

        def check(reading: Reading) -> None:
            absent = [quoted(name) for name in dataset.raw.columns if name not in reading.table.columns]
            if absent and not reading.refusal:
                reading.doubt(f"The present data have {listed(absent)}, and the new data do not.")

        def use(reading: Reading) -> None:
            if now := self.session.project.datasets.get(dataset.id):
                new = replace(with_new_raw(now, reading.table), source=now.source | reading.options.as_source())
                self.session.commit("replace the data", self.session.project.with_dataset(new))

        self._read([path], ReadOptions.from_source(dataset.source), use, verb="Replace", check=check)

    def save_table(self) -> None:
        dataset, prepared = self.session.dataset, self.session.prepared()
        if dataset is None or prepared is None:
            return
        if path := ask_for_path(self.window, "Save the prepared table", f"{dataset.name} prepared", TABLE_FORMATS):
            self.session.data_worker.submit(
                f"Saving {path.name}",
                partial(write_table, prepared.table, path),
                lambda _: self.window.status.say(f"Saved {path.name}"),
                partial(show_error, self.window),
            )
