"""Planning a study, which needs no data."""

from typing import TYPE_CHECKING

import pandas as pd

from engine.analyses.resampling.plan import PlanAnalysis
from engine.models.study_plan import Plan
from gui.commands import Commands
from gui.errors import show_error

if TYPE_CHECKING:
    from gui.window import MainWindow


class PlanCommands(Commands):
    order = 62

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        action = window.add_action("Tools", "Plan a stud&y", self.start, icon="mdi6.clipboard-list-outline")
        window.start_page.add_action(action, "Plan a study")

    def start(self) -> None:
        """An analysis belongs to a data set, so with none open it gets one simulated study to stand under."""
        if self.session.dataset:
            self.session.add_analysis(PlanAnalysis())
            return
        self.session.data_worker.submit(
            "Simulating a study",
            lambda progress: Plan().one_study(16, 24, seed=1),
            self._add,
            lambda error: show_error(self.window, error),
        )

    def _add(self, table: pd.DataFrame) -> None:
        self.session.history.beginMacro("plan a study")
        self.session.add_dataset("Study plan (simulated)", table)
        self.session.add_analysis(PlanAnalysis())
        self.session.history.endMacro()
