"""Timing what the real window does."""

import os
import resource
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer

from gui import turns
from gui.application import application
from gui.window import MainWindow

QUIET_TICKS = 25  # enough for the painting that follows the work


class Watched(NamedTuple):
    stall: float  # the longest gap between the ticks of a 1 ms timer
    seconds: float
    megabytes: float  # the most that the process grew; Linux only


@contextmanager
def scratch_window():
    """The window, with settings and recovery files in a folder that is thrown away."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_DATA_HOME"] = folder
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        application()
        window = MainWindow()
        window.show()
        window.activateWindow()
        try:
            yield window, Path(folder)
        finally:
            window.session.history.setClean()
            window.session.close()


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20


def watch(window, action, clock=time.perf_counter):
    loop, timer = QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    ticks, sizes, idle, start = [clock()], [resident_megabytes()], [], time.perf_counter()

    def tick():
        if len(ticks) == 1:
            ticks.append(ticks[0])
            action()
        ticks.append(clock())
        sizes.append(resident_megabytes())
        if window.session.busy or turns.are_waiting() or ticks[-1] - ticks[-2] > 0.01:
            idle.clear()
        idle.append(time.perf_counter())
        if len(idle) > QUIET_TICKS:
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    stall = np.diff(ticks).max()  # work that is shorter than a tick's allowance looks idle
    return Watched(stall, max(idle[0] - start, stall), max(sizes) - sizes[0])
