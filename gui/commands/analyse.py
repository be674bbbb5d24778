"""Starting and running analyses."""

from functools import partial
from typing import TYPE_CHECKING

from engine.analyses import registry
from engine.analyses.base import Analysis
from engine.analyses.model.analysis import ModelBased
from engine.analyses.tables.crosstab import CrosstabAnalysis
from engine.data.dataset import Prepared
from engine.design.codings import Coding
from engine.design.terms import Formula, Variable
from engine.models.spec import ModelSpec
from gui.commands import Commands
from gui.focus import finish_typing
from gui.forms import form_kinds
from gui.forms.fields import levels

if TYPE_CHECKING:
    from gui.window import MainWindow


class AnalyseCommands(Commands):
    order = 50

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.starters = []
        section = None
        for kind in registry().values():
            if section not in (None, kind.order // 100):
                window.menus["Analyse"].addSeparator()
            form = form_kinds()[kind]
            action = window.add_action("Analyse", kind.title, partial(self.start, kind), icon=form.icon, keys=form.keys)
            window.options.add_starter(action, section != kind.order // 100)
            section = kind.order // 100
            if form.toolbar_text:
                action.setIconText(form.toolbar_text)
                window.toolbar.addAction(action)
            self.starters.append(action)
        window.menus["Analyse"].addSeparator()
        self.run = window.add_action("Analyse", "&Run", self._run, "mdi6.play-outline", keys="Ctrl+Return; Ctrl+Enter")

    def start(self, kind: type[Analysis]) -> None:
        current = self.session.entry
        earlier, data = current.analysis if current else kind(), self.session.prepared()
        analysis = kind().following(earlier)
        if isinstance(analysis, ModelBased) and isinstance(earlier, CrosstabAnalysis) and data:
            analysis = analysis if earlier.still_needed() else analysis.but(model=_as_model(earlier, data))
        self.session.add_analysis(analysis)
        self.window.options.focus_form()

    def _run(self) -> None:
        finish_typing()
        self.session.run_current()

    def refresh(self) -> None:
        for action in self.starters:
            action.setEnabled(self.session.dataset is not None)
        self.run.setEnabled(self.session.entry is not None)


def _as_model(table: CrosstabAnalysis, data: Prepared) -> ModelSpec:
    """A model begins where the table left off. Above all it keeps the counts, without which it would be wrong."""
    formula = Formula(table.column, tuple((Variable(name),) for name in (table.row, table.layer) if name))
    event = table.event if len(levels(table.column, data)) == 2 else ""
    codings = (Coding(table.row, reference=table.baseline),) if table.baseline else ()
    return ModelSpec(formula, counts=table.counts, event=event, codings=codings)
