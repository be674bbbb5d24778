"""Starting and running analyses."""

from functools import partial
from typing import TYPE_CHECKING

from engine.analyses import registry
from engine.analyses.base import Analysis
from gui.commands import Commands
from gui.forms import form_kinds

if TYPE_CHECKING:
    from gui.window import MainWindow


class AnalyseCommands(Commands):
    order = 50

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.starters = []
        window.toolbar.addSeparator()
        section = None
        for kind in registry().values():
            if section not in (None, kind.order // 100):
                window.menus["Analyse"].addSeparator()
            section, form = kind.order // 100, form_kinds()[kind]
            action = window.add_action("Analyse", kind.title, partial(self.start, kind), icon=form.icon, keys=form.keys)
            if form.toolbar_text:
                action.setIconText(form.toolbar_text)
                window.toolbar.addAction(action)
            self.starters.append(action)
        window.menus["Analyse"].addSeparator()
        self.run = window.add_action("Analyse", "&Run", self.session.run_current, keys="Ctrl+Return")

    def start(self, kind: type[Analysis]) -> None:
        current = self.session.entry
        self.session.add_analysis(kind().following(current.analysis if current else kind()))

    def refresh(self) -> None:
        for action in self.starters:
            action.setEnabled(self.session.dataset is not None)
        self.run.setEnabled(self.session.entry is not None)
