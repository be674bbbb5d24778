"""Writing reports and figures. Figures are recorded on the GUI thread; the rest can run on any."""

import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PySide6.QtWidgets import QApplication

from engine.progress import Progress
from engine.results.blocks import Plot, Result
from engine.results.export import FORMATS, TEXT_WRITERS, format_of, write_report, write_whole
from engine.results.report import Picture, Report, Section
from gui.output.drawing import Recording, record
from gui.output.pdf import report_pdf
from gui.output.pictures import as_pdf, as_png, as_svg

__all__ = ["FORMATS", "export_report", "export_result", "plots_to_record", "write_figure", "write_recorded"]

FIGURE_FORMATS = {".png": as_png, ".svg": as_svg, ".pdf": as_pdf}
MOST_THREADS = 4


def plots_to_record(report: Report, path: Path) -> list[Plot]:
    return [] if format_of(path, FORMATS) in TEXT_WRITERS else report.plots


def write_recorded(report: Report, figures: Sequence[Recording], path: Path, progress: Progress) -> None:
    """`figures` are the recordings of `plots_to_record`."""
    suffix, places = format_of(path, FORMATS), {id(plot): index for index, plot in enumerate(report.plots)}

    def place_of(plot: Plot) -> int:
        progress.report(f"Writing {path.name}", places[id(plot)] / len(figures))
        return places[id(plot)]

    if suffix == ".pdf":
        write_whole(report_pdf(report, lambda plot: figures[place_of(plot)], progress), path, progress)
        return
    # Compressing pictures takes most of a report's time, so they are made side by side while the text is written.
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS))
    try:
        pictures = [pool.submit(_picture, figure, suffix) for figure in figures]
        write_report(report, path, progress, lambda plot: pictures[place_of(plot)].result())
    finally:
        pool.shutdown(cancel_futures=True)


def _picture(figure: Recording, report_suffix: str) -> Picture:
    return Picture(as_svg(figure) if report_suffix == ".html" else as_png(figure), *figure.size_on_page)


def export_report(report: Report, path: Path) -> None:
    """All at once, on the calling thread. It starts Qt if there is no window."""
    if not QApplication.instance():
        # Only Linux can be without a screen, and elsewhere the offscreen platform finds no fonts.
        QApplication(["logitlab", *(["-platform", "offscreen"] if sys.platform == "linux" else [])])
    write_recorded(report, [record(plot) for plot in plots_to_record(report, path)], path, Progress())


def export_result(result: Result, path: Path) -> None:
    export_report(Report((Section(result),)), path)


def write_figure(figure: Recording, path: Path, progress: Progress) -> None:
    write_whole(FIGURE_FORMATS[format_of(path, FIGURE_FORMATS)](figure), path, progress)
