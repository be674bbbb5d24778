"""Writing a result to a file, in the format that its extension names."""

from pathlib import Path

from engine.errors import InputError
from engine.files import replacing
from engine.results.blocks import Result
from engine.results.plain import as_json, as_text

WRITERS = {".txt": as_text, ".json": as_json}


def write_result(result: Result, path: Path) -> None:
    if path.suffix.lower() not in WRITERS:
        raise InputError(f"{path.name} must end in one of {', '.join(WRITERS)}.")
    with replacing(path) as sibling:
        sibling.write_text(WRITERS[path.suffix.lower()](result), encoding="utf-8")
