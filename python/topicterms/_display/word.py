"""Formats a table as a Word document."""

import io
from html import escape

from topicterms._display.table import Cell, Table
from topicterms._utils.introspection import import_extra

_FONT_POINTS = 9
_CELL_SPACING_POINTS = 2
_RULE = 'w:val="single" w:sz="6" w:color="auto"'


def format_docx(table: Table) -> bytes:
    """Return a document that contains only `table`, whose header is repeated on each page."""
    docx = import_extra("docx", "word", "Writing .docx")
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    section = document.sections[0]
    section.left_margin = section.right_margin = docx.shared.Inches(1)
    line_width = docx.shared.Emu(section.page_width - 2 * section.left_margin).twips
    widths = [int(width * line_width) for width in table.widths]

    style = document.styles.add_style("Table Text", docx.enum.style.WD_STYLE_TYPE.PARAGRAPH)
    style.font.size = docx.shared.Pt(_FONT_POINTS)
    spacing = style.paragraph_format
    spacing.space_before = spacing.space_after = docx.shared.Pt(_CELL_SPACING_POINTS)
    spacing.line_spacing = 1

    def format_row(cells: list[Cell], is_header: bool = False) -> str:
        row_properties = "<w:trPr><w:tblHeader/></w:trPr>" if is_header else ""
        borders = f"<w:tcBorders><w:bottom {_RULE}/></w:tcBorders>" if is_header else ""
        run_properties = "<w:rPr><w:b/></w:rPr>" if is_header else ""
        parts = [f"<w:tr>{row_properties}"]
        for cell, width, is_numeric in zip(cells, widths, table.is_numeric, strict=True):
            parts.append(f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{borders}</w:tcPr>')
            alignment = '<w:jc w:val="right"/>' if is_numeric else ""
            # Word rejects a cell without a paragraph.
            parts += (
                f'<w:p><w:pPr><w:pStyle w:val="{style_id}"/>{alignment}</w:pPr><w:r>'
                f'{run_properties}<w:t xml:space="preserve">{escape(line, quote=False)}</w:t>'
                "</w:r></w:p>"
                for line in cell or [""]
            )
            parts.append("</w:tc>")
        return "".join([*parts, "</w:tr>"])

    # The table is parsed in one call, because python-docx's cell objects are many times slower.
    style_id = style.style_id
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    table_xml = (
        f"<w:tbl {docx.oxml.ns.nsdecls('w')}><w:tblPr>"
        f'<w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f"<w:tblBorders><w:top {_RULE}/><w:bottom {_RULE}/></w:tblBorders>"
        f'<w:tblLayout w:type="fixed"/></w:tblPr><w:tblGrid>{grid}</w:tblGrid>'
        f"{format_row(table.header, is_header=True)}{''.join(map(format_row, table.rows))}</w:tbl>"
    )
    document.add_paragraph()  # A body cannot end with a table.
    document.element.body.insert(0, docx.oxml.parse_xml(table_xml))
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()
