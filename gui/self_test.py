"""`logitlab --self-test`: open the real window, and use every analysis, tool, reader and exporter once."""

import sys
import tempfile
import time
import traceback
from functools import partial
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEventLoop, QSettings, QStandardPaths, qInstallMessageHandler
from PySide6.QtGui import QImage

from engine.analyses import registry
from engine.analyses.base import Analysis
from engine.progress import Progress
from engine.project.archive import SUFFIX, load_project, save_project
from engine.project.examples import Example, examples
from engine.project.snapshot import Project
from engine.self_checks import Checks, engine_checks, require
from gui import turns
from gui.application import application
from gui.commands.help import HelpCommands
from gui.commands.tools import TOOLS, ToolCommands
from gui.output.drawing import record
from gui.output.exporting import FIGURE_FORMATS, FORMATS, export_result, write_figure
from gui.window import MainWindow

PATIENCE = 120  # seconds for any one analysis
SIGNATURES = {".pdf": b"%PDF", ".docx": b"word/media/", ".xlsx": b"xl/worksheets/", ".html": b"<table", ".svg": b"<svg"}


def settle(window: MainWindow) -> None:
    """Run the event loop until the workers are idle and their results drawn."""
    deadline = time.monotonic() + PATIENCE
    while window.session.busy or turns.are_waiting():
        require(time.monotonic() < deadline, "a job did not finish")
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.AllEvents, 20)
        time.sleep(0.002)
    for _ in range(3):
        QCoreApplication.processEvents()


def _window_checks(window: MainWindow, folder: Path) -> Checks:
    for example in examples():
        yield f"Example: {example.title}", partial(_example, window, example)
    for kind in registry().values():
        yield kind.title, partial(_analysis, window, kind)
    yield "Saving and reopening the project", partial(_project, window, folder / f"project{SUFFIX}")
    for suffix in FORMATS:
        yield f"Exporting a report as {suffix}", partial(_report, window, folder / f"report{suffix}")
    for suffix in FIGURE_FORMATS:
        yield f"Exporting a figure as {suffix}", partial(_figure, window, folder / f"figure{suffix}")
    for index, text in enumerate(TOOLS):
        yield f"Tool: {text.replace('&', '')}", partial(_tool, window, index)
    yield "Help", partial(_help, window)
    yield "About", partial(_about, window)


def _require_result(window: MainWindow) -> None:
    settle(window)
    result = window.results.page.result
    require(window.results.page.tables, f"it gave no table: {[notice.text for notice in result.notices]}")
    require(window.plot_docks[0].view.canvas.ci.items or not result.plots, "it drew no plot")
    require(not window.grab().isNull(), "the window could not be painted")


def _analysis(window: MainWindow, kind: type[Analysis]) -> None:
    table, analysis = kind.demonstration()
    window.session.add_dataset(kind.title, table, [analysis])
    _require_result(window)


def _example(window: MainWindow, example: Example) -> None:
    table, analyses = example.load()
    window.session.add_dataset(example.title, table, analyses[:1])
    _require_result(window)


def _project(window: MainWindow, path: Path) -> None:
    session = window.session
    saved = session.project
    results = {key: keyed for key, entry in saved.entries.items() if (keyed := session.result(entry))}
    save_project(saved, results, path, Progress())
    session.load(*load_project(path, Progress()))
    _require_result(window)
    require(session.project.entries == saved.entries, "the analyses changed")
    for key, entry in session.project.entries.items():
        require(session.key(entry) == results[key].key, f"the data of {entry.label} changed")


def _require_file(path: Path) -> None:
    content = path.read_bytes()
    require(content and SIGNATURES.get(path.suffix, b"") in content, f"{path.name} is not a {path.suffix} file")
    require(path.suffix != ".png" or not QImage(str(path)).isNull(), f"{path.name} is not a picture")


def _report(window: MainWindow, path: Path) -> None:
    """Of the first example, which reopening has selected."""
    export_result(window.results.page.result, path)
    _require_file(path)


def _figure(window: MainWindow, path: Path) -> None:
    write_figure(record(window.results.page.result.plots[0]), path, Progress())
    _require_file(path)


def _tool(window: MainWindow, index: int) -> None:
    commands = window.commands(ToolCommands)
    commands.open(index)
    settle(window)
    tools = commands.tool_window
    require(tools and tools.page.tables and tools.plots[0].canvas.ci.items, "it gave no table or no plot")


def _help(window: MainWindow) -> None:
    viewer = window.commands(HelpCommands).viewer
    for name, page in viewer.pages.items():
        viewer.open_page(name)
        require(page.title in viewer.browser.toPlainText(), f"the page {name} was not shown")
    viewer.query.setText("odds")
    require(viewer.contents.count(), "the search found nothing")
    viewer.close()


def _about(window: MainWindow) -> None:
    about = window.commands(HelpCommands).about
    settle(window)
    require("LESSER GENERAL PUBLIC LICENSE" in about.licences.toPlainText(), "the licences are missing")
    require(not about.windowIcon().pixmap(32).isNull(), "the icon is missing")


def _print_message(kind: object, context: object, text: str) -> None:
    if not text.startswith("This plugin does not support"):  # what Qt says of every window when there is no screen
        print(text, file=sys.stderr)


def self_test() -> int:
    qInstallMessageHandler(_print_message)
    errors: list[BaseException] = []
    sys.excepthook = lambda kind, error, trace: errors.append(error)
    with tempfile.TemporaryDirectory() as folder:
        # The user's own settings and recovery files are left alone.
        QStandardPaths.setTestModeEnabled(True)
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        application()
        window = MainWindow()
        window.show()
        for name, check in (*engine_checks(Path(folder)), *_window_checks(window, Path(folder))):
            earlier = len(errors)
            try:
                check()
            except Exception as error:
                errors.append(error)
            print(f"{'ok' if len(errors) == earlier else 'FAILED':8}{name}", flush=True)
        window.session.load(Project(), {})  # nothing is left to ask about saving
        window.close()
    for failure in errors:
        traceback.print_exception(failure)
    print("Self-test failed." if errors else "Self-test passed.")
    return 1 if errors else 0
