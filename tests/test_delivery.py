import os
import re
import shutil
import struct
import subprocess
import sys
import tarfile
import zipfile

import pytest
from PySide6.QtGui import QImageReader

from engine import self_checks
from engine.data.readers import FORMATS
from engine.project.examples import examples
from resources.installer import icons, packages
from resources.licences import third_party_licences


@pytest.fixture
def dist(tmp_path):
    """A stand-in for a frozen bundle."""
    (tmp_path / "LogitLab" / "_internal" / "a $b").mkdir(parents=True)
    (tmp_path / "LogitLab" / "_internal" / "a $b" / "c.dll").write_text("c")
    (tmp_path / "LogitLab" / "logitlab").write_text("program")
    return tmp_path


def test_the_uninstaller_names_each_file_and_empties_folders_first(dist):
    assert packages.removal_script(dist / "LogitLab").splitlines() == [
        r'Delete "$INSTDIR\logitlab"',
        r'Delete "$INSTDIR\_internal\a $$b\c.dll"',
        r'RMDir "$INSTDIR\_internal\a $$b"',
        r'RMDir "$INSTDIR\_internal"',
    ]


@pytest.mark.skipif(not shutil.which("makensis"), reason="NSIS is not installed")
def test_the_installer_compiles_and_asks_for_no_rights(dist):
    assert b'level="asInvoker"' in packages.windows_installer(dist).read_bytes()


def test_the_portable_zip_unpacks_to_one_folder(dist):
    with zipfile.ZipFile(packages.portable_zip(dist)) as archive:
        assert {name.split("/")[0] for name in archive.namelist()} == {"LogitLab"}
        assert archive.read("LogitLab/logitlab") == b"program"


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are for Linux")
def test_the_linux_archive_adds_itself_to_the_menu_and_takes_itself_off(dist):
    place, data = dist / "my 100% apps", dist / "data"
    with tarfile.open(packages.linux_archive(dist)) as archive:
        archive.extractall(place, filter="data")
    script, environment = place / "LogitLab" / "add-to-menu.sh", os.environ | {"XDG_DATA_HOME": str(data)}
    subprocess.run([script], env=environment, check=True)
    entry = (data / "applications" / "logitlab.desktop").read_text()
    assert entry.count("Exec=") == 1 and f'Exec="{dist}/my 100%% apps/LogitLab/logitlab" %f' in entry
    assert {path.suffix for path in data.rglob("logitlab.*")} == {".desktop", ".svg", ".xml"}
    subprocess.run([script, "--remove"], env=environment, check=True)
    assert not list(data.rglob("logitlab.*"))


def test_icons_hold_every_size(qapp, tmp_path):
    reader = QImageReader(str(icons.write_ico(tmp_path)))
    sizes = [reader.jumpToImage(index) and reader.read().width() for index in range(reader.imageCount())]
    assert tuple(sizes) == icons.ICO_SIZES
    path = icons.write_icns(tmp_path)
    assert struct.unpack(">4sI", path.read_bytes()[:8]) == (b"icns", path.stat().st_size)
    assert QImageReader(str(path)).imageCount() == len(icons.ICNS_SIZES)


def test_the_self_test_has_a_sample_of_each_kind_of_file():
    assert set(self_checks.SHAPES) == {path.name for path in self_checks.SAMPLES.glob("[a-z]*") if path.suffix != ".md"}
    sampled = {name[name.rindex(".") :].lower() for name in self_checks.SHAPES}
    assert all(sampled & set(suffixes) for suffixes in FORMATS.values())


def test_the_self_test_notices_a_job_that_was_not_parallel(monkeypatch, tmp_path):
    monkeypatch.setattr("engine.parallel._run_in_workers", lambda *arguments: None)
    with pytest.raises(RuntimeError, match="worker processes"):
        dict(self_checks.engine_checks(tmp_path))["A parallel job"]()


def test_an_example_under_the_gpl_ships_with_that_licence():
    licences = third_party_licences()
    versions = {example.file: re.findall(r"GPL-(\d)", example.credit) for example in examples()}
    assert versions["arthritis.csv"] == ["2"]
    for file in filter(versions.get, versions):
        assert file in licences and all(f"\nGPL-{version}.0\n====" in licences for version in versions[file])
