"""Underlined letters for the menu entries that were given none, such as those named after an analysis."""

import re

from PySide6.QtWidgets import QMenu


def mnemonic(text: str) -> str:
    found = re.search(r"&(.)", text.replace("&&", ""))
    return found[1].lower() if found else ""


def add_mnemonics(menu: QMenu) -> None:
    """Each takes the first free letter, preferring those that begin a word."""
    taken = {mnemonic(action.text()) for action in menu.actions()}
    for action in menu.actions():
        text = action.text()
        if isinstance(inner := action.menu(), QMenu):
            add_mnemonics(inner)
        letters = (*re.finditer(r"\b[a-zA-Z](?=\w{2})", text), *re.finditer(r"[a-zA-Z]", text))
        if not mnemonic(text) and (free := next((one for one in letters if one[0].lower() not in taken), None)):
            taken.add(free[0].lower())
            action.setText(f"{text[: free.start()]}&{text[free.start() :]}")
