"""Writing reports and figures. Figures are recorded on the GUI thread; the rest can run on any."""

import sys
from collections.abc import Sequence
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

FIGURE_FORMATS = (".png", ".svg", ".pdf")


def plots_to_record(report: Report, path: Path) -> list[Plot]:
    return [] if format_of(path, FORMATS) in TEXT_WRITERS else report.plots


def write_recorded(report: Report, figures: Sequence[Recording], path: Path, progress: Progress) -> None:
    """`figures` are the recordings of `plots_to_record`."""
    places = {id(plot): index for index, plot in enumerate(report.plots)}

    def figure_of(plot: Plot) -> Recording:
        index = places[id(plot)]
        progress.report(f"Writing {path.name}", index / len(figures))
        return figures[index]

    def draw(plot: Plot, kind: str) -> Picture:
        figure = figure_of(plot)
        return Picture(as_png(figure) if kind == "png" else as_svg(figure), figure.width_mm, figure.height_mm)

    if format_of(path, FORMATS) == ".pdf":
        write_whole(report_pdf(report, figure_of, progress), path, progress)
    else:
        write_report(report, path, progress, draw)


def export_report(report: Report, path: Path) -> None:
    """All at once, on the calling thread. It starts Qt if there is no window."""
    if not QApplication.instance():
        # Only Linux can be without a screen, and elsewhere the offscreen platform finds no fonts.
        QApplication(["logitlab", *(["-platform", "offscreen"] if sys.platform == "linux" else [])])
    write_recorded(report, [record(plot) for plot in plots_to_record(report, path)], path, Progress())


def export_result(result: Result, path: Path) -> None:
    export_report(Report((Section(result),)), path)


def write_figure(figure: Recording, path: Path, dpi: int, progress: Progress) -> None:
    suffix = format_of(path, FIGURE_FORMATS)
    content = as_png(figure, dpi) if suffix == ".png" else as_svg(figure) if suffix == ".svg" else as_pdf(figure)
    write_whole(content, path, progress)
