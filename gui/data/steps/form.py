"""What the forms of all steps share."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from engine.data.columns import unused_name
from engine.data.dataset import Prepared
from engine.data.steps.base import Step
from gui.forms.fields import COUNTS_TIP, CountsChoice
from gui.forms.form import Form
from gui.forms.live_line import LiveLine


@dataclass(frozen=True)
class Surroundings:
    """What a form must know besides the table that reaches its step."""

    taken: Collection[str] = ()  # names of columns, apart from the step's own
    others: Mapping[str, tuple[str, Prepared]] = field(default_factory=dict)  # name and table, by id


class StepForm(Form):
    step: ClassVar[type[Step]]
    icon: ClassVar[str] = ""
    purpose: ClassVar[str] = ""  # one line above the form
    first_tab: ClassVar[str] = "Result"  # of the preview
    help_heading: ClassVar[str] = "steps"

    def __init__(self, surroundings: Surroundings) -> None:
        super().__init__()
        self.surroundings = surroundings
        self.build()

    def build(self) -> None:
        raise NotImplementedError

    def add_name(self) -> None:
        self.add("New column", "name", LiveLine())

    def add_counts(self, when: Any = None) -> None:
        self.add("Counts", "counts", CountsChoice(), when, COUNTS_TIP)

    def follow(self, path: str, spec: Any) -> Any:
        """Keep the other options consistent after an edit at `path`."""
        return spec

    def adjust(self, path: str, spec: Any) -> Any:
        """A new column's name follows the options until the user gives one."""
        spec = self.follow(path, spec)
        before = self.suggestions(self.spec)
        names = self.suggestions(spec).items()
        return spec.but(**{key: name for key, name in names if key != path and spec.get(key) in ("", before[key])})

    def suggestions(self, spec: Step) -> dict[str, str]:
        names = spec.suggested_names()
        return {key: name and unused_name(name, self.surroundings.taken) for key, name in names.items()}
