"""The icon in the formats of Windows and macOS. Qt writes only one size to a file, so the containers are made here."""

import struct
from pathlib import Path

from PySide6.QtCore import QBuffer, QSize
from PySide6.QtGui import QImageReader, QImageWriter

import resources

ICO_SIZES = (16, 24, 32, 48, 64, 256)
ICNS_SIZES = {b"ic11": 32, b"ic12": 64, b"ic07": 128, b"ic08": 256, b"ic09": 512, b"ic10": 1024}


def _png(size: int) -> bytes:
    reader, buffer = QImageReader(str(resources.ICON)), QBuffer()
    reader.setScaledSize(QSize(size, size))
    if not QImageWriter(buffer, b"png").write(reader.read()):
        raise RuntimeError(f"The icon could not be drawn: {reader.errorString()}")
    return bytes(buffer.data().data())


def write_ico(folder: Path) -> Path:
    pictures = {size: _png(size) for size in ICO_SIZES}
    header, offset = struct.pack("<3H", 0, 1, len(pictures)), 6 + 16 * len(pictures)
    for size, picture in pictures.items():
        header += struct.pack("<4B2H2I", size % 256, size % 256, 0, 0, 1, 32, len(picture), offset)
        offset += len(picture)
    path = folder / "logitlab.ico"
    path.write_bytes(header + b"".join(pictures.values()))
    return path


def write_icns(folder: Path) -> Path:
    def chunk(kind: bytes, content: bytes) -> bytes:
        return kind + struct.pack(">I", 8 + len(content)) + content

    path = folder / "logitlab.icns"
    path.write_bytes(chunk(b"icns", b"".join(chunk(kind, _png(size)) for kind, size in ICNS_SIZES.items())))
    return path
