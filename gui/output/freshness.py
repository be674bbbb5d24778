"""Whether to mark the selected result as out of date."""

from PySide6.QtCore import QObject, QTimer, Signal

from engine.results.blocks import Result
from gui.state import Session

GRACE = 400  # milliseconds


class Freshness(QObject):
    """A result that is being refreshed is marked only if that takes a while, or each edit would flash the mark."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.result: Result | None = None
        self.outdated = self.updating = False
        self._grace = QTimer(self, singleShot=True, interval=GRACE)
        self._grace.timeout.connect(self._mark)
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        session, entry = self._session, self._session.entry
        status = session.status(entry) if entry else "incomplete"
        keyed = session.result(entry) if entry and status != "incomplete" else None
        earlier, self.result = self.result, keyed.result if keyed else None
        self.updating = status == "running" or (entry is not None and session.attempted(entry.dataset_id) is None)
        if keyed and self.updating and not self.outdated and self.result is earlier:
            if not self._grace.isActive():
                self._grace.start()
        else:
            self._grace.stop()
            self.outdated = keyed is not None and status != "fresh"
        self.changed.emit()

    def _mark(self) -> None:
        self.outdated = True
        self.changed.emit()
