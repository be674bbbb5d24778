"""A list of codes for missing values, as it is typed in the import dialog and in the variable editor."""

import re
from collections.abc import Sequence

from PySide6.QtWidgets import QLineEdit

from engine.data.expressions.tokens import spelled_text


class CodesLine(QLineEdit):
    def __init__(self) -> None:
        super().__init__(placeholderText="such as 99, -1, refused")
        self.setToolTip("Separate codes with commas or semicolons. A blank cell is always missing.")
        self.decimal_comma = False  # whether the file's numbers have one

    def codes(self) -> tuple[str, ...]:
        """A comma between digits is a decimal mark if the file has those, or if semicolons do the separating."""
        decimal = r"|(?<=\d),(?=\d)" if self.decimal_comma or ";" in self.text() else ""
        found = re.findall(rf'\s*(?:"((?:[^"]|"")*)"|((?:[^,;]{decimal})+))', self.text())
        codes = (quoted.replace('""', '"').strip() or bare.strip() for quoted, bare in found)
        return tuple(dict.fromkeys(filter(None, codes)))

    def show_codes(self, codes: Sequence[str]) -> None:
        if tuple(codes) != self.codes():
            self.setText(", ".join(spelled_text(code) if set(code) & set(',;"\n') else code for code in codes))
