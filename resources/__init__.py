"""Files that ship with the program."""

from pathlib import Path

ROOT = Path(__file__).parent
ICON = ROOT / "icons" / "logitlab.svg"
# The wheel and the bundle carry docs/ as resources/help; a checkout reads it where it is.
HELP = ROOT / "help" if (ROOT / "help").is_dir() else ROOT.parent / "docs"
