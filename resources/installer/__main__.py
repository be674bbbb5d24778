"""`python -m resources.installer`: freeze the program with build.spec, then pack it for this system, into dist/."""

import argparse
import subprocess
import sys
from pathlib import Path

from resources.installer.packages import PACKAGES, USUAL

CHECKOUT = Path(__file__).parents[2]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m resources.installer", description=__doc__)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=f"{', '.join(PACKAGES)}; by default this system's")
    parser.add_argument("--no-freeze", action="store_true", help="pack the bundle that is in dist/ already")
    arguments = parser.parse_args()
    possible = PACKAGES if arguments.no_freeze else USUAL[sys.platform]
    if wrong := [kind for kind in arguments.kinds if kind not in possible]:
        parser.error(f"{wrong[0]} cannot be built here; choose from {', '.join(possible)}")
    if not arguments.no_freeze:
        subprocess.run([sys.executable, "-m", "PyInstaller", "--noconfirm", "build.spec"], cwd=CHECKOUT, check=True)
    for kind in arguments.kinds or USUAL[sys.platform]:
        package = PACKAGES[kind](CHECKOUT / "dist")
        print(f"{package.name}: {package.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
