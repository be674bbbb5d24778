"""The licences of the libraries that LogitLab runs on, read from the libraries themselves."""

import platform
import re
import sys
import sysconfig
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

HERE = Path(__file__).parent
GATHERED = HERE / "third-party.txt"  # only in a bundle, which has no package metadata to read

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)


def third_party_licences() -> str:
    """A list of the libraries, then each licence in full."""
    if GATHERED.exists():
        return GATHERED.read_text(encoding="utf-8")
    found = sorted(libraries().values(), key=lambda library: library.name.casefold())
    summary = "\n".join(f"{library.name} {library.version}: {_licence_name(library)}" for library in found)
    python = [path for home in (sysconfig.get_path("stdlib"), sys.base_prefix) for path in Path(home).glob("LICENSE*")]
    return "".join(
        [
            f"LogitLab is built on these libraries. Their licences follow in full.\n\n{summary}\n",
            section("Qt, the icon fonts, Python's own libraries and the example data", [HERE / "NOTICE.txt"]),
            section(f"Python {platform.python_version()}", python[:1]),
            *(section(f"{library.name} {library.version}", _licence_files(library)) for library in found),
            *(section(path.stem, [path]) for path in sorted(HERE.glob("*-[0-9].[0-9].txt"))),
        ]
    )


def section(title: str, files: Iterable[Path]) -> str:
    texts = dict.fromkeys(path.read_text(encoding="utf-8", errors="replace").strip() for path in files)
    return f"\n\n{'=' * 72}\n{title}\n{'=' * 72}\n\n" + "\n\n".join(texts) if texts else ""


def libraries() -> dict[str, metadata.Distribution]:
    """What LogitLab requires, and what those require in turn."""
    project = HERE.parents[1] / "pyproject.toml"
    if (HERE.parent / "installer").is_dir():  # a checkout, which need not be installed
        wanted = tomllib.loads(project.read_text(encoding="utf-8"))["project"]["dependencies"]
    else:
        wanted = metadata.requires("logitlab") or []
    found: dict[str, metadata.Distribution] = {}
    while wanted:
        requirement = wanted.pop()
        with suppress(metadata.PackageNotFoundError):  # required only on another system
            if not re.search(r"\bextra\s*==", requirement):
                library = metadata.distribution(re.split(r"[^\w.-]", requirement)[0])
                if found.setdefault(library.name, library) is library:
                    wanted += library.requires or []
    return found


def _licence_name(library: metadata.Distribution) -> str:
    fields = library.metadata
    classified = [line.rpartition(" :: ")[2] for line in fields.get_all("Classifier", []) if line.startswith("License")]
    names = [*fields.get_all("License-Expression", []), ", ".join(classified), *fields.get_all("License", [])]
    return next((str(name).splitlines()[0] for name in names if name), "see below")


def _licence_files(library: metadata.Distribution) -> Iterator[Path]:
    for file in library.files or []:
        if file.parts[0].endswith(".dist-info") and _LICENCE_FILE.search(str(file)):
            yield Path(file.locate())
