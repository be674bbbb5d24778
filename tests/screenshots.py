"""Makes the manual's pictures by doing its tutorials: python -m tests.screenshots"""

import os
import tempfile
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QSettings
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from engine.project.examples import examples
from gui import theme
from gui.application import application
from gui.window import MainWindow
from tests import jobs
from tests.driving import press

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def first_example(window, files, report):
    press(window, window.start_page, examples()[0].title)
    yield "window", window


def main():
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        scratch, files = Path(name), None
        os.environ["XDG_DATA_HOME"] = name
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, name)
        application()
        for job in (first_example, *jobs.JOBS):
            QSettings().clear()
            theme.choose("light")
            window = MainWindow()
            window.resize(1366, 730)
            window.show()
            files = files or jobs.save_practice_files(window, scratch)
            for picture, widget in job(window, files, scratch / f"{job.__name__}.docx"):
                window.status.clearMessage()
                QTest.qWait(200)
                image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGB888)
                image.save(str(IMAGES / f"{picture}.png"), quality=0)  # the strongest compression; PNG loses nothing
                print(f"{picture}.png")
            window.session.history.setClean()
            window.close()


if __name__ == "__main__":
    main()
