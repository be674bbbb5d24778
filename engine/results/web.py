"""HTML: a report as one file that needs nothing else, and a table that Word and Excel paste as a table."""

import base64
import html

from engine.progress import Progress
from engine.results.blocks import Plot, Table
from engine.results.formats import format_rows, spreadsheet_format
from engine.results.paper import FILLS, tint
from engine.results.report import MADE_WITH, Draw, Paragraph, Report, parts_of
from engine.results.typography import as_markup, printable

RULE = "0.75pt solid black"
SERIF = "font-family:'Times New Roman',Times,serif"
STYLE = f"""
body {{ {SERIF}; font-size: 12pt; line-height: 1.45; color: #000; background: #fff;
       max-width: 46em; margin: 2em auto; padding: 0 1em; overflow-wrap: break-word }}
h1 {{ font-size: 20pt }} h2 {{ font-size: 15pt; margin: 1.6em 0 .3em }} h3 {{ font-size: 12pt; margin: 1.4em 0 .3em }}
p {{ margin: .5em 0 }} pre {{ white-space: pre-wrap; font-size: 9.5pt }}
.note, footer {{ font-size: 10pt }} footer {{ margin-top: 3em; color: #555 }}
.notice, .warning {{ padding: .4em .7em; background: #{FILLS["notice"]} }}
.warning {{ background: #{FILLS["warning"]} }}
figure {{ margin: 1.5em 0; overflow-x: auto; break-inside: avoid }} figcaption {{ margin-bottom: .4em }}
img {{ max-width: 100% }}
"""
_TAGS = {"title": "h1", "heading": "h2", "subheading": "h3", "code": "pre"}


def _paragraph_markup(paragraph: Paragraph) -> str:
    text = html.escape(printable(paragraph.text)) if paragraph.style == "code" else as_markup(paragraph.text)
    return f"<b>{html.escape(paragraph.lead)}</b> {text}" if paragraph.lead else text


def _note_markup(note: str) -> str:
    return f"<i>Note.</i> {as_markup(note)}"


def _table(table: Table) -> str:
    """Styled cell by cell, since Word and Excel take no style sheet from the clipboard."""
    sides = [heading.side for heading in table.headings]
    as_text = "mso-number-format:'\\@'\" sdnum=\"1033;0;@"  # or a spreadsheet would make =1+1 a sum, and 1-2 a date
    head = "".join(
        f'<th style="font-weight:normal;padding:2pt 6pt;vertical-align:bottom;text-align:{side};'
        f'border-top:{RULE};border-bottom:{RULE};{as_text}">{as_markup(heading.name, heading=True)}</th>'
        for heading, side in zip(table.headings, sides, strict=True)
    )
    lines = []
    for i, row in enumerate(format_rows(table)):
        cells = []
        for j, text in enumerate(row):
            style = f"padding:1.5pt 6pt;vertical-align:top;text-align:{sides[j]};"
            style += f"border-bottom:{RULE};" * (i == len(table.rows) - 1)
            style += f"background:#{colour};" if (colour := tint(table, i, j)) else ""
            value = table.rows[i][j]
            if code := spreadsheet_format(value, table.format_at(i, j)):
                code = html.escape(code)
                style += f"white-space:nowrap;mso-number-format:'{code}'"
                style += f'" x:num="{value}" sdval="{value}" sdnum="1033;0;{code}'
            else:
                style += as_text
            cells.append(f'<td style="{style}">{html.escape(printable(text))}</td>')
        lines.append(f"<tr>{''.join(cells)}</tr>")
    body = "\n".join(lines)
    return (
        f'<table cellspacing="0" style="border-collapse:collapse;{SERIF};font-size:10.5pt">\n'
        f"<thead><tr>{head}</tr></thead>\n<tbody>\n{body}\n</tbody></table>"
    )


def _clipping(body: str) -> str:
    head = '<head><meta http-equiv="Content-Type" content="text/html; charset=utf-8"></head>'
    return f'<html xmlns:x="urn:schemas-microsoft-com:office:excel">{head}<body>{body}</body></html>'


def table_clipping(table: Table) -> str:
    title = f'<p style="{SERIF};font-size:12pt;margin:0 0 4pt"><i>{as_markup(table.title)}</i></p>'
    note = f'<p style="{SERIF};font-size:10pt;margin:4pt 0 0">{_note_markup(table.note)}</p>' if table.note else ""
    return _clipping(title + _table(table) + note)


def text_clipping(paragraphs: list[str]) -> str:
    """With its italics, but in the font of the document that it is pasted into."""
    return _clipping("".join(f"<p>{as_markup(text)}</p>" for text in paragraphs))


def _image(plot: Plot, draw: Draw) -> str:
    picture = draw(plot)
    source = f"data:image/svg+xml;base64,{base64.b64encode(picture.content).decode()}"
    return f'<img alt="{html.escape(printable(plot.title))}" style="width:{picture.width_mm:g}mm" src="{source}">'


def as_html(report: Report, draw: Draw, progress: Progress) -> bytes:
    body = []
    for part in parts_of(report):
        progress.check()
        if isinstance(part, Paragraph):
            tag = _TAGS.get(part.style, "p")
            body.append(f'<{tag} class="{part.style}">{_paragraph_markup(part)}</{tag}>')
            continue
        block = part.block
        content = _table(block) if isinstance(block, Table) else _image(block, draw)
        caption = f"<figcaption><b>{part.label}</b><br><i>{as_markup(part.title)}</i></figcaption>"
        note = f'<p class="note">{_note_markup(part.note)}</p>' if part.note else ""
        body.append(f"<figure>{caption}\n{content}{note}</figure>")
    return "\n".join(
        [
            '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
            '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; img-src data:; '
            "style-src 'unsafe-inline'\">",
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{html.escape(printable(report.name))}</title><style>{STYLE}</style></head><body>",
            *body,
            f"<footer>Made with {MADE_WITH}</footer></body></html>\n",
        ]
    ).encode()
