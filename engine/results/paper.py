"""Fitting a table to a page, and the colours of its cells there."""

from dataclasses import dataclass

from engine.results.blocks import Table
from engine.results.typography import columns_taken

PAGE_MM = (210, 297)
MARGIN_MM = 25
TEXT_WIDTH_MM = PAGE_MM[0] - 2 * MARGIN_MM
TALLEST_FIGURE_MM = 190
LARGEST_TYPE, SMALLEST_TYPE = 10.0, 8.0  # points
CHARACTER_MM = 0.5 * 25.4 / 72  # a digit, for each point of type size
PADDING = 2.5  # characters
NARROWEST_LABELS = 22
FILLS = {"notice": "E9F2FB", "warning": "FDF3D7"}  # behind paragraphs of these styles
GAP_POINTS = 8  # before text that follows numbers


@dataclass(frozen=True)
class Piece:
    """Those columns of a table that fit across one page."""

    columns: list[int]
    widths_mm: list[float]
    points: float


def follows_numbers(table: Table, column: int) -> bool:
    """Numbers are set to the right and text to the left, so without a gap the two would touch."""
    return column > 0 and table.headings[column].format == "text" and table.headings[column - 1].format != "text"


def pieces(table: Table, rows: list[list[str]]) -> list[Piece]:
    """Labels and headings wrap, then the type shrinks, and at last the table is continued below with its labels."""
    least, most = [], []
    for j, heading in enumerate(table.headings):
        cells = max((columns_taken(row[j]) for row in rows), default=1)
        word = min(max(map(columns_taken, heading.name.split()), default=1), NARROWEST_LABELS)
        padding = PADDING + 2 * follows_numbers(table, j)
        least.append(padding + max(word, min(cells, NARROWEST_LABELS)))
        most.append(padding + max(columns_taken(heading.name), cells))
    room = TEXT_WIDTH_MM / CHARACTER_MM
    labels = [j for j in range(min(2, len(least))) if all(h.format == "text" for h in table.headings[: j + 1])]
    groups = [list(labels)]
    for j in range(len(labels), len(least)):
        if sum(least[k] for k in [*groups[-1], j]) > room / SMALLEST_TYPE:
            groups.append(list(labels))
        groups[-1].append(j)
    widest = max(sum(least[j] for j in group) for group in groups)
    points = min(LARGEST_TYPE, int(2 * room / max(widest, 1)) / 2)
    found = []
    for group in filter(None, groups):
        need, want = sum(least[j] for j in group), sum(most[j] for j in group)
        share = min(1.0, (room / points - need) / max(want - need, 1e-9))
        spare = min(3.0, max(0.0, room / points - want) / len(group))
        widths = [(least[j] + share * (most[j] - least[j]) + spare) * points * CHARACTER_MM for j in group]
        found.append(Piece(group, widths, points))
    return found


def tint(table: Table, row: int, column: int) -> str:
    """The cell's shading on white as RRGGBB, or nothing."""
    amount = table.shading[row][column] if table.shading else 0
    if not abs(amount) > 0.01:
        return ""
    strength = 0.45 * min(abs(amount), 1)
    return "".join(
        f"{round(255 + (part - 255) * strength):02X}" for part in ((0, 114, 178) if amount > 0 else (213, 94, 0))
    )
