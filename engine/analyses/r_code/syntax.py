"""Writing R. The user's text enters a script only through `string` and `comment`, so it is never run."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence

WIDTH = 100
_RESERVED = re.compile(r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA(_\w+_)?")
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\0": " "}


def string(text: str) -> str:
    """In ASCII, so that it reads the same in every locale."""

    def spelled(character: str) -> str:
        if character in _ESCAPES or " " <= character <= "~":
            return _ESCAPES.get(character, character)
        return f"\\u{ord(character):04x}" if ord(character) <= 0xFFFF else f"\\U{ord(character):08x}"

    return f'"{"".join(map(spelled, text))}"'


def number(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")


def vector(values: Iterable[str | float]) -> str:
    lines = [""]
    for item in (string(value) if isinstance(value, str) else number(value) for value in values):
        if lines[-1] and len(lines[-1]) + len(item) > WIDTH - 30:
            lines.append("")
        lines[-1] += f"{item}, "
    return "c(" + "\n  ".join(line.rstrip() for line in lines).removesuffix(",") + ")"


def comment(text: str) -> str:
    plain = "".join(character if character.isprintable() else " " for character in text)
    return textwrap.fill(plain, WIDTH, initial_indent="# ", subsequent_indent="# ")


def heading(text: str) -> str:
    return f"\n{comment(text)} ----"


def differs(text: str) -> str:
    return comment(f"NO EXACT EQUIVALENT: {text}")


def shown(name: str, expression: str) -> str:
    return f"{name} <- {expression}\nprint({name})"


def aliases(names: Sequence[str]) -> dict[str, str]:
    """A plain R name for each column. None begins with a dot, which is kept for the columns that a script makes."""
    found: dict[str, str] = {}
    for name in names:
        letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        stem = re.sub(r"[^\w.]+", "_", letters).lstrip("_.")[:60]
        stem = stem if stem == name else stem.rstrip("_")
        stem = stem if stem[:1].isalpha() and not _RESERVED.fullmatch(stem) else f"v{stem}"
        alias, copy = stem, 1
        while alias != name and (alias in names or alias in found.values()):
            copy += 1
            alias = f"{stem}_{copy}"
        found[name] = alias
    return found


def complete_rows(names: Iterable[str], counts: str = "", *, every_level: bool = False) -> list[str]:
    lines = [f"d <- na.omit(d[{vector(dict.fromkeys(filter(None, [*names, counts])))}])"]
    lines += [f"d <- d[d${counts} > 0, , drop = FALSE]"] if counts else []
    return lines if every_level else [*lines, "d <- droplevels(d)"]


def expanded(counts: str) -> str:
    return f"d <- d[rep(seq_len(nrow(d)), d${counts}), , drop = FALSE]  # a row for each observation"
