import os

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(scope="session")
def qapp():
    from gui.application import application

    return application()


@pytest.fixture
def window(qtbot, tmp_path, monkeypatch):
    """The real main window, with its own settings and recovery folder."""
    from PySide6.QtCore import QSettings
    from PySide6.QtWidgets import QApplication

    from gui.window import MainWindow

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "user-data"))
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "user-settings"))
    window = MainWindow()
    window.show()
    qtbot.waitExposed(window)
    yield window
    window.session.history.setClean()
    window.close()
    window.session.close()
    window.deleteLater()
    QApplication.clipboard().clear()  # off screen it outlives Python, and freeing its contents then crashes
