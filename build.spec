"""PyInstaller's recipe for Windows, macOS and Linux. `python -m resources.installer` runs it and packs the result.

The bundle is a folder, not one file: it starts faster, and Qt's licence requires that its libraries can be replaced.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports

CHECKOUT, WORK = Path(SPECPATH), Path(workpath)
sys.path.insert(0, SPECPATH)

from engine import __version__
from resources.installer.icons import write_icns, write_ico
from resources.licences import GATHERED, section, third_party_licences

UNUSED_MODULES = [
    *("tkinter", "pytest", "_pytest", "hypothesis", "statsmodels", "mypy", "pygments", "rich", "setuptools"),
    *("pyqtgraph.opengl", "pyqtgraph.examples", "resources.installer", "readline"),  # GNU Readline is GPL
    *(f"PySide6.Qt{name}" for name in ("Network", "Qml", "Quick", "DBus", "UiTools")),
]
# Qt's translations, its software OpenGL, and plugins for networks, embedded screens and GTK.
UNUSED_FILES = re.compile(
    r"PySide6/(Qt/)?translations/|opengl32sw|Qt6(Network|Qml|Quick|Pdf|VirtualKeyboard|EglFS|EglFs)"
    r"|plugins/(tls|networkinformation|generic|egldeviceintegrations)/"
    r"|q(vnc|linuxfb|eglfs|minimalegl|vkkhrdisplay|direct2d|gtk3|pdf|tvirtualkeyboardplugin)\.(so|dll|dylib)"
)


def own_modules():
    """Analyses, forms and commands are found by walking packages, so no import statement names them."""
    files = (path.relative_to(CHECKOUT) for package in ("engine", "gui") for path in (CHECKOUT / package).rglob("*.py"))
    return [".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in files]


def used(files):
    return [file for file in files if not any(UNUSED_FILES.search(Path(name).as_posix()) for name in file[:2])]


def is_from_system(binary):
    name, source, kind = binary
    return kind == "BINARY" and name == Path(name).name and source.startswith(("/lib", "/usr/lib"))


def still_linked(binaries):
    """Without the system's libraries that only the unused plugins needed, or that graphics drivers must share."""
    own = [binary for binary in binaries if not is_from_system(binary) or binary[0].startswith("libpython")]
    if len(own) == len(binaries):
        return binaries
    linked = {name for _, source, kind in own if kind != "SYMLINK" for name, _ in get_imports(source)}
    linked -= {"libstdc++.so.6", "libgcc_s.so.1", "libgbm.so.1"}
    return [binary for binary in binaries if binary in own or binary[0] in linked]


def system_licences(binaries):
    """On Debian and Ubuntu, the copyright files of the system's libraries that were collected."""
    names = [f"*/{binary[0]}" for binary in binaries if is_from_system(binary)]
    if not names or not shutil.which("dpkg-query"):
        return ""
    owners = subprocess.run(["dpkg-query", "--search", *names], capture_output=True, text=True).stdout
    files = {Path("/usr/share/doc", line.partition(":")[0], "copyright") for line in owners.splitlines()}
    return "".join(section(file.parent.name, [file]) for file in sorted(files) if file.exists())


def windows_version(name):
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, __version__.split(".")), 0)
    fields = {"ProductName": "LogitLab", "FileDescription": "LogitLab", "OriginalFilename": f"{name}.exe"}
    fields |= {"ProductVersion": __version__, "FileVersion": __version__}
    table = info.StringTable("040904B0", [info.StringStruct(*field) for field in fields.items()])
    language = info.VarFileInfo([info.VarStruct("Translation", [0x0409, 1200])])
    return info.VSVersionInfo(info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([table]), language])


analysis = Analysis(
    ["main.py"],
    hiddenimports=own_modules(),
    datas=[("docs", "resources/help"), *((f"resources/{name}",) * 2 for name in ("examples", "icons", "samples"))],
    excludes=UNUSED_MODULES,
    module_collection_mode={"docx": "pyz+py"},  # it finds its templates by way of its source folders
)
binaries = still_linked(used(analysis.binaries))
licences = WORK / GATHERED.name
licences.write_text(
    third_party_licences() + system_licences(binaries) + section("LogitLab", [CHECKOUT / "LICENSE"]), encoding="utf-8"
)
datas = [*used(analysis.datas), (str(GATHERED.relative_to(CHECKOUT)), str(licences), "DATA")]
code = PYZ(analysis.pure)


def executable(name, **options):
    return EXE(code, analysis.scripts, exclude_binaries=True, name=name, upx=False, **options)


if sys.platform == "win32":
    # A windowed program has nowhere to print, so the command line needs an executable of its own.
    executables = [
        executable(name, console=console, icon=str(write_ico(WORK)), version=windows_version(name))
        for name, console in (("LogitLab", False), ("logitlab-cli", True))
    ]
else:
    executables = [executable("logitlab", console=sys.platform != "darwin")]
folder = COLLECT(*executables, binaries, datas, name="LogitLab", upx=False)
shutil.copy(licences, Path(folder.name, "LogitLab licences.txt"))

if sys.platform == "darwin":
    project_type = {"CFBundleTypeName": "LogitLab project", "CFBundleTypeExtensions": ["logitlab"]}
    BUNDLE(
        folder,
        name="LogitLab.app",
        icon=str(write_icns(WORK)),
        version=__version__,
        bundle_identifier="org.logitlab.LogitLab",
        info_plist={
            "CFBundleDocumentTypes": [project_type | {"CFBundleTypeRole": "Editor"}],
            "LSMinimumSystemVersion": "14.0",
            "NSHighResolutionCapable": True,
        },
    )
