"""Each function packs the frozen bundle in `dist`, and returns the file that it made there."""

import os
import platform
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path, PureWindowsPath

import resources
from engine import __version__
from resources.installer.icons import write_ico

HERE = Path(__file__).parent


def _nsis_path(path: Path) -> str:
    return str(PureWindowsPath("$INSTDIR", *(part.replace("$", "$$") for part in path.parts)))


def removal_script(bundle: Path) -> str:
    """NSIS lines that delete the bundle's files by name, and its folders only if nothing else is in them."""
    deepest_first = sorted(bundle.rglob("*"), reverse=True)
    return "".join(
        f'{"RMDir" if path.is_dir() else "Delete"} "{_nsis_path(path.relative_to(bundle))}"\n' for path in deepest_first
    )


def windows_installer(dist: Path) -> Path:
    bundle, target = dist / "LogitLab", dist / f"LogitLab-{__version__}-setup.exe"
    makensis = shutil.which("makensis") or shutil.which("makensis", path=f"{os.getenv('PROGRAMFILES(X86)')}/NSIS")
    if not makensis:
        raise SystemExit("The installer needs NSIS 3: makensis was not found.")
    with tempfile.TemporaryDirectory() as folder:
        removal = Path(folder, "removal.nsh")
        removal.write_text(removal_script(bundle), encoding="utf-8-sig")
        names = {
            "VERSION": __version__,
            "BUNDLE": bundle,
            "TARGET": target,
            "REMOVAL": removal,
            "ICON": write_ico(Path(folder)),
            "KILOBYTES": sum(path.stat().st_size for path in bundle.rglob("*")) // 1024,
        }
        defines = [f"-D{name}={value}" for name, value in names.items()]
        subprocess.run([makensis, "-V2", "-WX", *defines, HERE / "installer.nsi"], check=True)
    return target


def portable_zip(dist: Path) -> Path:
    return Path(shutil.make_archive(str(dist / f"LogitLab-{__version__}-portable"), "zip", dist, "LogitLab"))


def linux_archive(dist: Path) -> Path:
    target = dist / f"LogitLab-{__version__}-linux-{platform.machine()}.tar.gz"
    with tarfile.open(target, "w:gz", compresslevel=6) as archive:
        archive.add(dist / "LogitLab", "LogitLab", filter=_anonymous)
        for path in (resources.ICON, HERE / "logitlab.desktop", HERE / "logitlab.xml", HERE / "add-to-menu.sh"):
            archive.add(path, f"LogitLab/{path.name}", filter=_anonymous)
    return target


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def mac_zip(dist: Path) -> Path:
    target = dist / f"LogitLab-{__version__}-macos-{platform.machine()}.zip"
    # ditto keeps the symbolic links on which the app's signature depends.
    subprocess.run(["ditto", "-c", "-k", "--keepParent", dist / "LogitLab.app", target], check=True)
    return target


PACKAGES = {"installer": windows_installer, "portable": portable_zip, "archive": linux_archive, "app": mac_zip}
USUAL = {"win32": ("installer", "portable"), "linux": ("archive",), "darwin": ("app",)}
