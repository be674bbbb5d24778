"""Writing a report to a file, in the format that its extension names."""

from collections.abc import Callable, Collection
from pathlib import Path

from engine.errors import InputError
from engine.files import replacing
from engine.progress import Progress
from engine.results.plain import report_json, report_text
from engine.results.report import Draw, Report

TEXT_WRITERS = {".txt": report_text, ".json": report_json}
ILLUSTRATED = (".docx", ".html", ".xlsx")
FORMATS = (".pdf", *ILLUSTRATED, *TEXT_WRITERS)  # PDF is written by Qt, and so outside the engine


def format_of(path: Path, formats: Collection[str]) -> str:
    if path.suffix.lower() not in formats:
        raise InputError(f"{path.name} must end in one of {', '.join(formats)}.")
    return path.suffix.lower()


def write_whole(content: bytes, path: Path, progress: Progress) -> None:
    with replacing(path) as sibling:
        sibling.write_bytes(content)
        progress.check()


def write_report(report: Report, path: Path, progress: Progress, draw: Draw | None = None) -> None:
    """Without `draw`, only the formats that hold no figures can be written."""
    suffix = format_of(path, [*(ILLUSTRATED if draw else ()), *TEXT_WRITERS])
    if draw and suffix in ILLUSTRATED:
        content = _illustrated(suffix)(report, draw, progress)
    else:
        content = TEXT_WRITERS[suffix](report).encode(errors="replace")
    write_whole(content, path, progress)


def _illustrated(suffix: str) -> Callable[[Report, Draw, Progress], bytes]:
    """Each is imported on first use, since their libraries are slow to load."""
    if suffix == ".docx":
        from engine.results.word import as_word

        return as_word
    if suffix == ".xlsx":
        from engine.results.excel import as_excel

        return as_excel
    from engine.results.web import as_html

    return as_html
