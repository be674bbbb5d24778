"""The texts of menu entries that are made at run time, and their underlined letters."""

import re

from PySide6.QtWidgets import QMenu

from gui.widgets import literal

LONGEST = 60


def menu_text(text: str) -> str:
    """For an entry that quotes the user's own words."""
    return literal(text if len(text) <= LONGEST else f"{text[: LONGEST - 1]}…")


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
