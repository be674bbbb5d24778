"""Colours, icons and the style sheet, light and dark."""

from dataclasses import dataclass

import qtawesome
from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

import resources


@dataclass(frozen=True)
class Colours:
    window: str
    page: str
    text: str
    muted: str
    line: str
    accent: str
    on_accent: str
    info: str
    warning: str
    error: str
    series: tuple[str, ...]  # after Okabe and Ito, for colour-blind readers


LIGHT = Colours(
    *("#f2f3f5", "#ffffff", "#1d2329", "#5c6670", "#d3d8de", "#1467b3", "#ffffff", "#e9f2fb", "#fdf3d7", "#fce6e4"),
    series=("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#8c6d31"),
)
DARK = Colours(
    *("#272b30", "#1b1e22", "#e5e8eb", "#a0a9b3", "#434a52", "#62aef2", "#0d1b28", "#1f3347", "#463c1c", "#4d2725"),
    series=("#56b4e9", "#f0894a", "#2fc79e", "#e39bc3", "#f0c040", "#8f9dff", "#dddddd", "#bd9e62"),
)
GREY = "#808890"  # reads on both themes
HANDLE = "#88808890"  # of a scroll bar: the same grey, half clear


def chosen() -> str:
    return str(QSettings().value("theme", "system"))


def choose(name: str) -> None:
    QSettings().setValue("theme", name)
    apply()


def colours() -> Colours:
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def icon(name: str) -> QIcon:
    """A Material Design icon, such as "mdi6.undo"."""
    result: QIcon = qtawesome.icon(name, color=GREY, color_disabled=(GREY, 90), color_selected=colours().on_accent)
    return result


def shade(amount: float) -> QColor:
    """From -1 (red) through 0 (clear) to 1 (blue)."""
    colour = QColor(LIGHT.series[0 if amount > 0 else 1])
    colour.setAlphaF(0.6 * min(abs(amount), 1) if amount == amount else 0)
    return colour


def apply() -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    c = DARK if chosen() == "dark" or (chosen() == "system" and system_is_dark) else LIGHT
    role = QPalette.ColorRole
    palette = QPalette(QColor(c.window), QColor(c.window))
    for roles, colour in {
        (role.Base, role.ToolTipBase): c.page,
        (role.AlternateBase,): c.window,
        (role.Text, role.WindowText, role.ButtonText, role.ToolTipText): c.text,
        (role.PlaceholderText,): c.muted,
        (role.Mid,): c.line,
        (role.Highlight, role.Link, role.Accent): c.accent,
        (role.HighlightedText,): c.on_accent,
    }.items():
        for one in roles:
            palette.setColor(one, QColor(colour))
    for one in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, one, QColor(GREY))
    app.setPalette(palette)
    for window in app.topLevelWidgets():
        if window.styleSheet():
            window.setStyleSheet(style_sheet())


def style_sheet() -> str:
    """For the main window, whose dialogs inherit it.

    On the application, it would restyle a widget under construction each time that one of its ancestors got a parent.
    """
    c = colours()
    return f"""
        QToolBar {{ border: none; border-bottom: 1px solid {c.line}; spacing: 2px; padding: 2px 6px; }}
        QToolButton[popupMode="2"] {{ padding-right: 10px; }}
        QToolButton[popupMode="2"]::menu-indicator {{ subcontrol-position: right center; }}
        QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; button-layout: 3; }}
        QMenu {{ border: 1px solid {GREY}; background: {c.page}; padding: 3px 0; }}
        QMenu::item:selected {{ background: {c.accent}; color: {c.on_accent}; }}
        QTabBar::tab:selected, QPushButton:checked, QToolButton:checked {{ color: {c.accent}; }}
        QMenu::separator {{ height: 1px; margin: 3px 8px; background: {c.line}; }}
        QLineEdit[frame="true"] {{ padding: 1px 0; }}
        QLineEdit[frame="true"], QPlainTextEdit[frameShape="6"], QListView[frameShape="6"] {{
            border: 1px solid {c.line}; border-radius: 2px;
        }}
        QLineEdit[frame="true"]:focus, QPlainTextEdit[frameShape="6"]:focus, QListView[frameShape="6"]:focus {{
            border-color: {c.accent};
        }}
        .QFrame[frameShape="6"], QTableView[frameShape="6"], QTextEdit[frameShape="6"] {{
            border: 1px solid {c.line};
        }}
        QComboBox QListView {{ border: 1px solid {GREY}; }}
        QTableView {{ gridline-color: {c.line}; }}
        QScrollBar {{ background: {c.window}; }}
        QScrollBar:vertical {{ width: 14px; }}
        QScrollBar:horizontal {{ height: 14px; }}
        QScrollBar::handle {{ background: {HANDLE}; border-radius: 4px; margin: 3px; }}
        QScrollBar::handle:vertical {{ min-height: 30px; }}
        QScrollBar::handle:horizontal {{ min-width: 30px; }}
        QScrollBar::handle:hover {{ background: {GREY}; }}
        QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
        QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
        QListView {{ qproperty-iconSize: 16px; }}
        QToolBar {{ qproperty-iconSize: 20px; }}
        QDockWidget {{ titlebar-close-icon: {_image("close")}; titlebar-normal-icon: {_image("float")}; }}
        QDockWidget {{ border: 1px solid {GREY}; }}
        QDockWidget::close-button, QDockWidget::float-button {{ border: none; icon-size: 16px; }}
        QDockWidget::close-button:hover, QDockWidget::float-button:hover {{ background: {c.line}; }}
        QDockWidget::title {{ padding: 5px 8px; background: {c.window}; }}
        QMainWindow::separator {{ background: {c.line}; width: 1px; height: 1px; }}
        QStatusBar {{ border-top: 1px solid {c.line}; }}
        QStatusBar::item {{ border: none; }}
        QCheckBox::indicator:unchecked, QAbstractItemView::indicator:unchecked {{
            width: 12px; height: 12px; border: 1px solid {c.muted}; border-radius: 2px; background: {c.page};
        }}
        QCheckBox::indicator:checked, QAbstractItemView::indicator:checked {{
            width: 12px; height: 12px; border: 1px solid {c.accent}; border-radius: 2px; background: {LIGHT.accent};
            image: {_image("tick")};
        }}
        QCheckBox::indicator:checked:focus {{ border-color: {c.text}; }}
        QCheckBox::indicator:checked:disabled {{ border-color: {GREY}; background: {GREY}; }}
        QCheckBox::indicator:unchecked:focus {{ border-color: {c.accent}; }}
        QCheckBox::indicator:unchecked:disabled {{ border-color: {c.line}; background: {c.line}; }}
        [look="page"] {{ background: {c.page}; }}
        [look="title"] {{ font-size: 15pt; font-weight: 600; }}
        [look="heading"] {{ font-weight: 600; }}
        [look="muted"] {{ color: {c.muted}; }}
        [look="code"] {{ font-family: Consolas, Menlo, "DejaVu Sans Mono", monospace; }}
        [look="info"] {{ background: {c.info}; border-radius: 6px; }}
        [look="warning"] {{ background: {c.warning}; border-radius: 6px; }}
        [look="error"] {{ background: {c.error}; border-radius: 6px; }}
        QAbstractButton[look="link"] {{ border: none; color: {c.accent}; padding: 2px; text-align: left; }}
        QAbstractButton[look="link"]:hover, QAbstractButton[look="link"]:focus {{ text-decoration: underline; }}
        QPushButton[look="primary"] {{
            background: {c.accent}; color: {c.on_accent}; font-weight: 600;
            border: 2px solid {c.accent}; border-radius: 5px; padding: 4px 22px;
        }}
        QPushButton[look="primary"]:focus, QPushButton[look="primary"]:hover {{ border-color: {c.text}; }}
        QPushButton[look="primary"]:disabled {{ background: {c.line}; border-color: {c.line}; color: {c.muted}; }}
        QTableView[look="result"] {{ border: none; border-bottom: 1px solid {c.muted}; background: {c.page}; }}
        QTableView[look="result"] QHeaderView {{ background: {c.page}; }}
        QTableView[look="result"] QHeaderView::section {{
            background: {c.page}; color: {c.text}; padding: 3px; border: none;
            border-top: 1px solid {c.muted}; border-bottom: 1px solid {c.line};
        }}
    """


def _image(name: str) -> str:
    return f'url("{resources.ICON.with_stem(name).as_posix()}")'
