"""The Tools menu."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from gui.commands import Commands
from gui.errors import show_error

if TYPE_CHECKING:
    from gui.tools.window import ToolWindow
    from gui.window import MainWindow

# The text and icon of each tab of the tool window.
TOOLS = {
    "&Distributions": "mdi6.chart-histogram",
    "&Likelihood": "mdi6.chart-bell-curve",
    "&Probability, odds and logit": "mdi6.swap-horizontal",
    "Logistic &equation": "mdi6.calculator-variant-outline",
    "&Why logits?": "mdi6.chart-bell-curve-cumulative",
}


class ToolCommands(Commands):
    order = 60

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.tool_window: ToolWindow | None = None
        for index, (text, icon) in enumerate(TOOLS.items()):
            window.add_action("Tools", text, partial(self.open, index), icon)

    def open(self, index: int) -> None:
        self.session.data_worker.submit(
            "Opening the tools",
            lambda progress: import_module("scipy.stats"),  # too slow for the GUI thread
            lambda module: self._show(index),
            partial(show_error, self.window),
            self,
        )

    def _show(self, index: int) -> None:
        from gui.tools.window import ToolWindow

        self.tool_window = self.tool_window or ToolWindow(self.session, self.window)
        self.tool_window.show_tool(index)
