"""Asking where an export should go."""

import re
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from engine.results.typography import printable
from gui.errors import show_error


def ask_for_path(parent: QWidget, title: str, name: str, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` names each extension that may be chosen; the first is offered."""
    settings = QSettings()
    filters = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    stem = " ".join(re.sub(r'[<>:"/\\|?*.=]', " ", printable(name)).split())[:60] or "results"
    offered = Path(str(settings.value("export folder", Path.home()))) / f"{stem}{next(iter(kinds))}"
    chosen, kind = QFileDialog.getSaveFileName(parent, title, str(offered), ";;".join(filters))
    if not chosen:
        return None
    path = Path(chosen)
    if path.suffix.lower() not in {suffix.lower() for suffix in kinds}:
        path = path.with_name(path.name + filters.get(kind, offered.suffix))
        if path.exists():  # the dialog asked about another name
            show_error(parent, f"There is already a file called {path.name}. To replace it, choose it by that name.")
            return None
    settings.setValue("export folder", str(path.parent))
    return path
