"""Seconds from launch to the first painted window, and to the first example's result on the screen.

python -m tests.benchmarks.startup [BUNDLED-PROGRAM]
A bundle's first window is timed too if it is given; that needs xdotool and X11 (start Xvfb with -noreset).
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

RUNS = 5
TARGETS = {"First window": 1.5, "An example's result": 4.0}


def launched():
    """The program as `logitlab` starts it, with a click on the first example as soon as the window is painted."""
    from PySide6.QtCore import QSettings, QStandardPaths, QTimer
    from PySide6.QtWidgets import QApplication, QPushButton

    import main
    from gui.window import MainWindow

    def first_paint(window):
        window.repaint()
        print(time.time(), flush=True)
        from engine.project.examples import examples

        title = examples()[0].title
        next(link for link in window.start_page.findChildren(QPushButton) if link.text() == title).click()
        from gui.self_test import settle

        settle(window)
        assert window.results.page.tables and window.plot_docks[0].view.plot
        window.repaint()
        print(time.time(), flush=True)
        os._exit(0)

    def watch():
        window = next(each for each in QApplication.topLevelWidgets() if isinstance(each, MainWindow))
        if window.windowHandle().isExposed():
            first_paint(window)
        QTimer.singleShot(2, watch)

    def show(window, show=MainWindow.show):
        show(window)
        QTimer.singleShot(0, watch)

    QStandardPaths.setTestModeEnabled(sys.platform != "linux")  # there, the environment does it
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, os.environ["XDG_CONFIG_HOME"])
    MainWindow.show = show
    main.main([])


def _environment(folder):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    if sys.platform == "linux" and not environment.get("DISPLAY"):
        environment.setdefault("QT_QPA_PLATFORM", "offscreen")
    return environment | {"XDG_CONFIG_HOME": folder, "XDG_DATA_HOME": folder}


def from_source():
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", "from tests.benchmarks.startup import launched; launched()"]
        start = time.time()
        run = subprocess.run(command, env=_environment(folder), stdout=subprocess.PIPE, check=True, timeout=120)
    return [float(moment) - start for moment in run.stdout.split()]


def from_bundle(program):
    with tempfile.TemporaryDirectory() as folder:
        start = time.time()
        with subprocess.Popen([program], env=_environment(folder)) as process:
            search = ["xdotool", "search", "--all", "--onlyvisible", "--pid", str(process.pid), "--name", "LogitLab"]
            while subprocess.run(search, capture_output=True).returncode:
                assert process.poll() is None, "the program ended"
                time.sleep(0.02)
            seconds = time.time() - start
            process.kill()
    return [seconds]


def report(program=None):
    print(f"| From launch to | Run from | Median of {RUNS} (s) | Slowest (s) | Target (s) |\n|---|---|---|---|---|")
    ways = {"source": from_source} | ({"bundle": lambda: from_bundle(program)} if program else {})
    for way, measure in ways.items():
        measure()  # fills the disk cache and compiles the byte code, as any earlier launch has
        runs = zip(*(measure() for _ in range(RUNS)), strict=True)
        for (event, target), seconds in zip(TARGETS.items(), runs, strict=False):
            print(f"| {event} | {way} | {statistics.median(seconds):.2f} | {max(seconds):.2f} | {target} |")


if __name__ == "__main__":
    report(*sys.argv[1:2])
