"""A recorded figure as PNG, SVG and PDF. These functions run on any thread."""

import re

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

import engine
from gui.output.drawing import Recording

INCH = 25.4
PDF_DPI = 1200
PNG_QUALITY = 70  # PNG loses nothing; this only trades a tenth more bytes for a third less time


def open_buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    return buffer


def contents(buffer: QBuffer) -> bytes:
    return bytes(buffer.data().data())


def as_image(figure: Recording, dpi: float) -> QImage:
    size = (QSizeF(figure.width_mm, figure.height_mm) * (dpi / INCH)).toSize()
    image = QImage(size, QImage.Format.Format_RGB32)
    if image.isNull():
        raise MemoryError
    image.fill("white")
    with QPainter(image) as painter:
        figure.paint(painter, QRectF(image.rect()))
    image.setDotsPerMeterX(round(1000 * dpi / INCH))
    image.setDotsPerMeterY(round(1000 * dpi / INCH))
    return image


def encoded(image: QImage) -> bytes:
    buffer = open_buffer()
    image.save(buffer, "PNG", PNG_QUALITY)  # type: ignore[call-overload]
    return contents(buffer)


def as_png(figure: Recording) -> bytes:
    return encoded(as_image(figure, figure.dpi))


def as_svg(figure: Recording) -> bytes:
    buffer, box = open_buffer(), QRectF(QPointF(), figure.size)
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    generator.setOutputDevice(buffer)
    generator.setResolution(2540)  # the size is in whole dots, so make those a hundredth of a millimetre
    generator.setSize((QSizeF(figure.width_mm, figure.height_mm) * 100).toSize())
    generator.setViewBox(box)
    generator.setTitle("Figure")
    generator.setDescription(f"Made with LogitLab {engine.__version__}")
    with QPainter(generator) as painter:
        figure.paint(painter, box)
    return re.sub(rb'( font-family="[^"]+)', rb"\1, Helvetica, sans-serif", contents(buffer))


def pdf_writer(buffer: QBuffer, size: QPageSize, title: str) -> QPdfWriter:
    writer = QPdfWriter(buffer)
    writer.setResolution(PDF_DPI)
    writer.setPageSize(size)
    writer.setPageMargins(QMarginsF())
    writer.setTitle(title)
    writer.setCreator(f"LogitLab {engine.__version__}")
    return writer


def as_pdf(figure: Recording) -> bytes:
    millimetres, buffer = QSizeF(figure.width_mm, figure.height_mm), open_buffer()
    page = QPageSize(millimetres, QPageSize.Unit.Millimeter, "", QPageSize.SizeMatchPolicy.ExactMatch)
    writer = pdf_writer(buffer, page, "Figure")
    with QPainter(writer) as painter:
        figure.paint(painter, QRectF(0, 0, writer.width(), writer.height()))
    return contents(buffer)
