"""`logitlab --self-test`: open the real window, and run, draw and export every analysis."""

import sys
import tempfile
import time
import traceback
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEventLoop, QSettings, QStandardPaths

from engine.analyses import registry
from engine.project.examples import examples
from engine.results.export import write_result
from gui.application import application
from gui.window import MainWindow

PATIENCE = 120  # seconds for any one analysis


def settle(window: MainWindow) -> None:
    """Run the event loop until the workers are idle and their results drawn."""
    deadline = time.monotonic() + PATIENCE
    while window.session.busy:
        require(time.monotonic() < deadline, "a job did not finish")
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.AllEvents, 20)
        time.sleep(0.002)
    for _ in range(3):
        QCoreApplication.processEvents()


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise RuntimeError(otherwise)


def _check(window: MainWindow, folder: Path) -> None:
    for example in examples():
        example.load()
    for tag, kind in registry().items():
        table, analysis = kind.demonstration()
        window.session.add_dataset(kind.title, table, [analysis])
        settle(window)
        result = window.results.page.result
        require(window.results.page.tables, f"{kind.title} gave no table: {[n.text for n in result.notices]}")
        require(window.plot_docks[0].view.canvas.ci.items or not result.plots, f"{kind.title} drew no plot")
        require(not window.grab().isNull(), "the window could not be painted")
        write_result(result, folder / f"{tag}.json")
        print(f"ok  {kind.title}")


def self_test() -> int:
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
        try:
            _check(window, Path(folder))
        except Exception as error:
            errors.append(error)
        window.session.history.setClean()
        window.close()
    for failure in errors:
        traceback.print_exception(failure)
    print("Self-test failed." if errors else "Self-test passed.")
    return 1 if errors else 0
