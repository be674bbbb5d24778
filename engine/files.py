"""Writing a file without ever damaging the one that it replaces."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from engine.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a sibling to write to. It takes the place of `path` only once it is whole and on the disk."""
    target = path.resolve()  # write through a link, not over it
    sibling = target.with_name(f".{uuid.uuid4().hex[:12]}.part{path.suffix}")
    try:
        yield sibling
        with sibling.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            sibling.chmod(target.stat().st_mode)
        sibling.replace(target)
    except OSError as error:
        raise InputError(f"{path.name} could not be written: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            sibling.unlink()
