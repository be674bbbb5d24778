"""The forms of the steps that join or reshape tables."""

from collections.abc import Sequence
from typing import Any

from engine.data.columns import unused_name
from engine.data.dataset import Prepared
from engine.data.steps.collapse import Collapse
from engine.data.steps.join import Join, Pair
from engine.data.steps.lengthen import Lengthen
from gui.data.steps.fields import Checks, Repeated
from gui.data.steps.form import StepForm
from gui.data.steps.row_forms import level_options
from gui.forms.fields import Check, Choice, ColumnChoice, has_levels, levels
from gui.forms.form import Form
from gui.forms.live_line import LiveLine


def all_columns(spec: Any, data: Prepared) -> list[str]:
    return list(data.summaries)


class _Taken(Checks):
    """Ticks columns of the second table; the form gives them their names here."""

    def display(self, value: Sequence[Any], spec: Any, data: Prepared) -> None:
        super().display([pair.there for pair in value], spec, data)


class JoinForm(StepForm):
    step = Join
    icon = "mdi6.table-merge-cells"
    purpose = "Bring in columns from a table with one row per key, such as a list of participants. Open it first."

    def build(self) -> None:
        names = {key: name for key, (name, _) in self.surroundings.others.items()}
        self.add("Second table", "dataset", Choice({"": "Choose…"} | names))
        self._keys = self.add("", "keys", Repeated(self._key_form, Pair(), "key"))
        self.add("Bring in", "taken", _Taken(lambda spec, data: self._columns_there(spec), 12))
        self.add("", "drop_unmatched", Check("Remove rows that have no match"))

    def display(self, spec: Any, data: Prepared) -> None:
        for form in self._keys.forms:
            form.spec = None  # its choices depend on the second table, which its own spec does not name
        super().display(spec, data)

    def _columns_there(self, spec: Join) -> list[str]:
        others = self.surroundings.others
        return list(others[spec.dataset][1].summaries) if spec.dataset in others else []

    def _key_form(self) -> Form:
        form = Form()
        form.add("Key in this table", "here", ColumnChoice())
        options = Choice(lambda *_: {"": "Choose…"} | {name: name for name in self._columns_there(self.spec)})
        form.add("Key in the second", "there", options)
        return form

    def follow(self, path: str, spec: Any) -> Any:
        there = self._columns_there(spec)
        if path == "dataset":
            shared = next((name for name in there if name in self.data.summaries), "")
            spec = spec.but(keys=(Pair(shared, shared),))
            return self._taking(spec, [name for name in there if name not in self.data.summaries])
        if path == "keys":
            keys = {key.there for key in spec.keys}
            return spec.but(taken=tuple(pair for pair in spec.taken if pair.there not in keys))
        return self._taking(spec, spec.taken) if path == "taken" else spec

    def _taking(self, spec: Join, names: Sequence[str]) -> Join:
        known = {pair.there: pair.here for pair in self.spec.taken}
        used, pairs = {*self.surroundings.taken, *(known[name] for name in names if name in known)}, []
        for name in names:
            pairs.append(Pair(known.get(name) or unused_name(name, used), name))
            used.add(pairs[-1].here)
        return spec.but(taken=tuple(pairs))


class LengthenForm(StepForm):
    step = Lengthen
    icon = "mdi6.table-pivot"
    purpose = "Turn one column per item or occasion into one row per answer. Shift-click ticks a range of columns."

    def build(self) -> None:
        self.add("Stack", "stack", Checks(all_columns, 17))
        self.heading("Names of the new columns")
        self.add("Values", "values_to", LiveLine())
        self.add("Source column", "names_to", LiveLine())
        self.add("Source row", "rows_to", LiveLine(), tip="Use it as the grouping variable if the table has no id")

    def follow(self, path: str, spec: Any) -> Any:
        if path != "stack" or not spec.labels:
            return spec
        labels = dict(zip(self.spec.stack, spec.labels, strict=False))
        return spec.but(labels=tuple(labels.get(name, name) for name in spec.stack))


class CollapseForm(StepForm):
    step = Collapse
    icon = "mdi6.sigma"
    purpose = "Make one row for each combination of some columns, with its count."

    def build(self) -> None:
        def has_outcome(spec: Collapse) -> bool:
            return bool(spec.outcome)

        self.add("Count by", "by", Checks(all_columns, 13))
        self.add_name()
        self.add_counts()
        self.heading("Also count events")
        self.add("Outcome", "outcome", ColumnChoice(has_levels, "None"))
        self.add("Event", "event", Choice(lambda spec, data: level_options(spec.outcome, data)), has_outcome)
        self.add("Events column", "events_name", LiveLine(), has_outcome)

    def follow(self, path: str, spec: Any) -> Any:
        return spec.but(event=("", *levels(spec.outcome, self.data))[-1]) if path == "outcome" else spec
