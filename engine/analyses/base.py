"""What every analysis provides."""

import hashlib
import json
from typing import ClassVar, Self

import pandas as pd

from engine.data.dataset import Prepared
from engine.progress import Progress
from engine.results.blocks import Remedy, Result
from engine.spec import Spec


class Analysis(Spec, frozen=True, tag_field="analysis"):
    """The options of one analysis. A subclass sets `tag`, which is stored in projects and so never changes."""

    title: ClassVar[str] = ""  # in the Analyse menu; empty for a base class
    order: ClassVar[int] = 0  # its place in that menu; each hundred is a section
    help_page: ClassVar[str] = ""  # the page of the manual that F1 opens
    command: ClassVar[str] = ""  # its name on the command line, if it has one
    arguments: ClassVar[tuple[str, ...]] = ()  # the fields that the command takes by position

    def run(self, data: pd.DataFrame, progress: Progress) -> Result:
        raise NotImplementedError

    def still_needed(self) -> str:
        """What the user has yet to choose, as a sentence; empty once the analysis can run."""
        return ""

    def is_quick(self, rows: int) -> bool:
        """Whether to refresh as options change, rather than wait for the button."""
        return True

    def label(self) -> str:
        """A short name for the list of analyses, such as "cold by treatment"."""
        return self.title

    def following(self, other: "Analysis") -> Self:
        """These fresh options with whatever carries over from the analysis that the user was looking at."""
        return self

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        """Small data and complete options, for the self-test and the tests that run over all analyses."""
        raise NotImplementedError

    def as_remedy(self, label: str) -> Remedy:
        return Remedy(label, self.to_json())

    def key(self, data: Prepared) -> str:
        """Changes exactly when the options, or the content of a column that they use, change."""
        contents = [data.summaries[name].fingerprint if name in data.summaries else "" for name in self.columns()]
        # Integers are read back as floats, so that 1 and 1.0 give one key.
        options = json.loads(json.dumps(self.to_json()), parse_int=float)
        return hashlib.sha256(json.dumps([options, contents]).encode()).hexdigest()[:32]
