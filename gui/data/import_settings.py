"""The controls of the import dialog. Each shows what was understood, and changes one option."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QSpinBox, QWidget

from engine.data.readers.layout import HEAD_ROWS
from engine.data.readers.options import NO_SEPARATOR, Reading
from gui.data.missing_codes import CodesLine

SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Space", "|": "Bar", NO_SEPARATOR: "None (one column)"}
DECIMALS = {".": "Point (1.5)", ",": "Comma (1,5)"}
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "utf-16-le": "UTF-16 without a mark",
    "windows-1252": "Western (Windows)",
    "mac-roman": "Western (old Mac)",
    "windows-1250": "Central European",
    "windows-1257": "Baltic",
    "windows-1251": "Cyrillic",
    "windows-1253": "Greek",
    "windows-1254": "Turkish",
    "windows-1255": "Hebrew",
    "windows-1256": "Arabic",
    "cp874": "Thai",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
}


class ImportSettings(QWidget):
    changed = Signal(object)  # new values, by option

    def __init__(self) -> None:
        super().__init__()
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
        self._missing: tuple[str, ...] = ()
        self.lists: dict[str, QComboBox] = {}
        self.numbers: dict[str, QSpinBox] = {}
        self._add_list("sheet", "Sheet or table")
        self._add_number("header_row", "Row with the names").setSpecialValueText("No names")
        self._add_number("rows_under_header", "Rows to skip under the names")
        self._add_list("separator", "Separator")
        self._add_list("decimal", "Decimal mark")
        self._add_list("encoding", "Text encoding")
        self.missing = CodesLine()
        self.missing.editingFinished.connect(self.apply_missing)
        self._add("Missing codes", self.missing)

    def _add(self, text: str, widget: QWidget) -> None:
        widget.setAccessibleName(text)
        self._form.addRow(text, widget)

    def _add_list(self, option: str, text: str) -> None:
        self.lists[option] = box = QComboBox()
        box.setPlaceholderText("Choose…" if option == "sheet" else "Not yet known")
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.activated.connect(lambda _: self.changed.emit({option: box.currentData()}))
        self._add(text, box)

    def _add_number(self, option: str, text: str) -> QSpinBox:
        self.numbers[option] = box = QSpinBox()
        box.setRange(0, HEAD_ROWS)
        box.setKeyboardTracking(False)
        box.valueChanged.connect(lambda value: self.changed.emit({option: value}))
        self._add(text, box)
        return box

    def apply_missing(self) -> None:
        codes = self.missing.codes()
        if codes != self._missing:
            self._missing = codes
            self.changed.emit({"missing": codes})

    def show_reading(self, reading: Reading) -> None:
        """Options that do not apply to the format are hidden."""
        chosen: dict[str, Any] = {name: value for name, value in reading.options.to_json().items() if value}
        shown = chosen | reading.understood
        if "encoding" in shown:
            shown["encoding"] = shown["encoding"].lower().removesuffix("-sig")
        offered = {"sheet": {name: name for name in reading.sheets}, "separator": SEPARATORS}
        offered |= {"decimal": DECIMALS, "encoding": ENCODINGS}
        for option, box in self.lists.items():
            value = shown.get(option)
            box.clear()
            for data, text in offered[option].items():
                box.addItem(text, data)
            if value and value not in offered[option]:
                box.addItem(value, value)
            box.setCurrentIndex(box.findData(value) if value else -1)
            applies = {"sheet": len(reading.sheets) > 1, "decimal": "header_row" in shown}
            self._form.setRowVisible(box, applies.get(option, option in shown))
        for option, number in self.numbers.items():
            with QSignalBlocker(number):
                number.setValue(shown.get(option, 0))
            self._form.setRowVisible(number, option in shown)
        self.missing.decimal_comma = shown.get("decimal") == ","
        if reading.options.missing != self._missing:
            self._missing = reading.options.missing
            self.missing.show_codes(self._missing)
