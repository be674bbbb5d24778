"""A table as LaTeX and as Markdown."""

import re
import unicodedata

from engine.results.blocks import Table
from engine.results.formats import format_rows
from engine.results.typography import runs

_MATH = {
    "−": "-", "<": "<", ">": ">", "|": "|", "×": r"\times", "∞": r"\infty", "≤": r"\leq", "≥": r"\geq", "±": r"\pm",
    "≈": r"\approx", "→": r"\rightarrow", "²": "^2", "³": "^3", "₀": "_0", "₁": "_1", "₂": "_2", "′": "'",
    "√": r"\surd", "λ": r"\lambda", "Λ": r"\Lambda",
}  # fmt: skip
_MATH |= {letter: "\\" + unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθικμνξπρστυφχψω"}
_MATH |= {letter: "\\" + unicodedata.name(letter).split()[-1].title() for letter in "ΓΔΘΞΠΣΦΨΩ"}
_LATEX = str.maketrans(
    {character: f"${command}$" for character, command in _MATH.items()}
    | {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*`"}  # the first three would be read as part of a \\
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", '"': r"\textquotedbl{}"}
    | {"—": "---", "–": "--", "\n": " "}
)


def _latex(text: str, *, heading: bool = False) -> str:
    pieces = ((piece.translate(_LATEX), italic) for piece, italic in runs(text, heading=heading))
    return "".join(rf"\textit{{{piece}}}" if italic else piece for piece, italic in pieces)


def as_latex(table: Table) -> str:
    sides = "".join(heading.side[0] for heading in table.headings)
    lines = [
        r"\begin{table}[htbp]",
        r"\centering",
        rf"\caption{{{_latex(table.title)}}}",
        rf"\begin{{tabular}}{{{sides}}}",
        r"\toprule",
        " & ".join(_latex(heading.name, heading=True) for heading in table.headings) + r" \\",
        r"\midrule",
        *(" & ".join(map(_latex, row)) + r" \\" for row in format_rows(table)),
        r"\bottomrule",
        r"\end{tabular}",
        *([rf"\par\smallskip{{\footnotesize\textit{{Note.}} {_latex(table.note)}\par}}"] if table.note else []),
        r"\end{table}",
    ]
    text = "\n".join(lines)
    needs = r"% Needs \usepackage{booktabs} and \usepackage[T1]{fontenc}"
    if max(text) > "\u024f":
        needs = r"% Needs \usepackage{booktabs}, and LuaLaTeX or XeLaTeX with a font that has these characters"
    return f"{needs}\n{text}\n"


def _markdown(text: str, *, heading: bool = False) -> str:
    pieces = (
        (re.sub(r"([\\`*_\[\]<>|&~$^#@])", r"\\\1", piece).replace("\n", " "), italic)
        for piece, italic in runs(text, heading=heading)
    )
    return "".join(f"*{piece}*" if italic else piece for piece, italic in pieces)


def as_markdown(table: Table) -> str:
    rows = [
        [_markdown(heading.name, heading=True) for heading in table.headings],
        [":--" if heading.side == "left" else "--:" for heading in table.headings],
        *([_markdown(text) for text in row] for row in format_rows(table)),
    ]
    note = f"\n*Note.* {_markdown(table.note)}\n" if table.note else ""
    return f"**{_markdown(table.title.strip())}**\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows) + note
