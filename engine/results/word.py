"""A report as a Word document, with APA tables and named styles."""

import io
from datetime import UTC, datetime
from typing import Any
from xml.sax.saxutils import escape

import docx
import docx.text.paragraph
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor

from engine.progress import Progress
from engine.results.blocks import Plot, Table
from engine.results.formats import format_rows
from engine.results.paper import FILLS, GAP_POINTS, MARGIN_MM, PAGE_MM, Piece, follows_numbers, pieces, tint
from engine.results.report import MADE_WITH, Captioned, Draw, Paragraph, Report, parts_of
from engine.results.typography import RIGHT_TO_LEFT, Run, left_to_right, printable, runs

FONT = "Times New Roman"
KEPT_TOGETHER = 30  # a table of up to this many rows is not broken across pages
# Word's name, size, space before and space after, in points
STYLES = {
    "body": ("Normal", 11, 0, 7),
    "title": ("Title", 20, 0, 10),
    "heading": ("Heading 1", 14, 18, 4),
    "subheading": ("Heading 2", 11, 14, 4),
    "caption": ("Caption", 11, 12, 4),
    "note": ("Note", 9.5, 4, 7),
    "code": ("Code", 9, 10, 7),
    "notice": ("Notice", 10, 6, 7),
    "warning": ("Warning", 10, 6, 7),
    "cell": ("Table Text", 10, 1.5, 1.5),
    "footer": ("Footer", 9, 0, 0),
}
_W = nsdecls("w")
_RULE = 'w:val="single" w:sz="6" w:space="0" w:color="000000"'


def as_word(report: Report, draw: Draw, progress: Progress) -> bytes:
    document = _blank(report)
    for part in parts_of(report):
        progress.check()
        if isinstance(part, Paragraph):
            lead = _runs([(f"{part.lead} ", False)], "<w:b/>") if part.lead else ""
            text = [(printable(part.text), False)] if part.style == "code" else runs(left_to_right(part.text))
            _paragraph(document, part.style, lead + _runs(text))
        else:
            _captioned(document, part, draw, progress)
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def _blank(report: Report) -> Any:
    document: Any = docx.Document()
    properties, page = document.core_properties, document.sections[0]
    properties.title, properties.author, properties.comments = printable(report.name)[:250], "", MADE_WITH
    properties.created = properties.modified = datetime.now(UTC)
    page.page_width, page.page_height = map(Mm, PAGE_MM)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(MARGIN_MM)
    for key, (name, size, before, after) in STYLES.items():
        if name not in document.styles:
            document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles["Normal"]
        style = document.styles[name]
        for inherited in style.element.xpath("w:rPr|w:pPr/w:pBdr"):  # the template's theme fonts and blue rules
            inherited.getparent().remove(inherited)
        if key in FILLS:
            style.element.get_or_add_pPr().append(parse_xml(f'<w:shd {_W} w:val="clear" w:fill="{FILLS[key]}"/>'))
        font, spacing = style.font, style.paragraph_format
        font.name, font.size, font.color.rgb = "Consolas" if key == "code" else FONT, Pt(size), RGBColor(0, 0, 0)
        font.bold = key in ("title", "heading", "subheading")
        style.element.rPr.rFonts.set(qn("w:cs"), FONT)
        spacing.space_before, spacing.space_after = Pt(before), Pt(after)
        spacing.line_spacing = 1.1 if key == "body" else 1.0
    caption = document.styles["Caption"].paragraph_format
    caption.keep_with_next = caption.keep_together = True
    page.footer.paragraphs[0].text = f"Made with {MADE_WITH}\t\t"
    page_number = parse_xml(f'<w:fldSimple {_W} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>')
    page.footer.part.element.find(qn("w:p")).append(page_number)
    return document


def _runs(text: list[Run], bold: str = "", size: str = "") -> str:
    """Word orders Hebrew and Arabic words rightly only in runs that are marked as right to left."""
    xml = []
    for whole, italic in text:
        for index, piece in enumerate(RIGHT_TO_LEFT.split(whole)):
            if piece:
                content = escape(piece).replace("\n", '</w:t><w:br/><w:t xml:space="preserve">')
                properties = bold + "<w:i/>" * italic + size + "<w:rtl/>" * (index % 2)
                xml.append(f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{content}</w:t></w:r>')
    return "".join(xml)


def _paragraph(document: Any, style: str, content: str = "") -> Any:
    """As XML, because python-docx would search all the styles for each paragraph."""
    element = parse_xml(f'<w:p {_W}><w:pPr><w:pStyle w:val="{_style_id(style)}"/></w:pPr>{content}</w:p>')
    document.element.body.sectPr.addprevious(element)
    return docx.text.paragraph.Paragraph(element, document)


def _style_id(style: str) -> str:
    return STYLES[style][0].replace(" ", "")


def _captioned(document: Any, part: Captioned, draw: Draw, progress: Progress) -> None:
    block, note = part.block, part.note
    title = [("\n" + left_to_right(printable(part.title)), True)]
    caption = _paragraph(document, "caption", _runs([(part.label, False)], "<w:b/>") + _runs(title))
    if isinstance(block, Plot):
        # In the caption's own paragraph, or LibreOffice may leave the caption behind on the page before.
        picture = draw(block)
        caption.paragraph_format.keep_with_next = bool(note)
        run = caption.add_run("\n")
        run.add_picture(io.BytesIO(picture.content), width=Mm(picture.width_mm))
        run.element.xpath(".//wp:docPr")[0].set("descr", printable(part.title))
    else:
        rows = format_rows(block)
        for index, piece in enumerate(pieces(block, rows)):
            if index:
                _paragraph(document, "caption", _runs([(f"{part.label} (continued)", False)], "<w:b/>"))
            _table(document, block, rows, piece, progress)
    if note:
        _paragraph(document, "note", _runs([("Note. ", True), *runs(left_to_right(note))]))


def _table(document: Any, table: Table, rows: list[list[str]], piece: Piece, progress: Progress) -> None:
    """Written as XML, because python-docx takes time in the square of the number of cells."""
    widths = {j: round(Mm(width).twips) for j, width in zip(piece.columns, piece.widths_mm, strict=True)}
    size = f'<w:sz w:val="{2 * piece.points:.0f}"/><w:szCs w:val="{2 * piece.points:.0f}"/>'

    def cell(j: int, text: list[Run], extras: str, keep: bool) -> str:
        side = table.headings[j].side
        indent = f'<w:ind w:left="{Pt(GAP_POINTS).twips}"/>' * follows_numbers(table, j)
        return (
            f'<w:tc><w:tcPr><w:tcW w:w="{widths[j]}" w:type="dxa"/>{extras}</w:tcPr><w:p><w:pPr>'
            f'<w:pStyle w:val="{_style_id("cell")}"/>{"<w:keepNext/>" * keep}{indent}<w:jc w:val="{side}"/></w:pPr>'
            f"{_runs(text, size=size)}</w:p></w:tc>"
        )

    ruled = f'<w:tcBorders><w:bottom {_RULE}/></w:tcBorders><w:vAlign w:val="bottom"/>'
    head = "".join(cell(j, runs(table.headings[j].name, heading=True), ruled, True) for j in widths)
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths.values())
    element = parse_xml(
        f'<w:tbl {_W}><w:tblPr><w:tblW w:w="{sum(widths.values())}" w:type="dxa"/>'
        f'<w:tblBorders><w:top {_RULE}/><w:bottom {_RULE}/></w:tblBorders><w:tblLayout w:type="fixed"/>'
        '<w:tblCellMar><w:left w:w="60" w:type="dxa"/><w:right w:w="60" w:type="dxa"/></w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid><w:tr><w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>{head}</w:tr></w:tbl>"
    )
    document.element.body.sectPr.addprevious(element)
    for i, row in enumerate(rows):  # one at a time, since lxml holds up every other thread while it works
        progress.check()
        keep = bool(table.note) if i == len(rows) - 1 else len(rows) <= KEPT_TOGETHER
        fills = {j: f'<w:shd w:val="clear" w:fill="{colour}"/>' for j in widths if (colour := tint(table, i, j))}
        cells = "".join(cell(j, [(printable(row[j]), False)], fills.get(j, ""), keep) for j in widths)
        element.append(parse_xml(f"<w:tr {_W}><w:trPr><w:cantSplit/></w:trPr>{cells}</w:tr>"))
