"""Small workbooks in each format. A merged range is ((first row, column), (last row, column)), from 0."""

import io
import struct
import zipfile

import openpyxl


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def xlsx(rows, merged=(), formats=()):
    book = openpyxl.Workbook()
    book.active.title = "Pots"
    for row in rows:
        book.active.append(row)
    for (top, left), (bottom, right) in merged:
        book.active.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    for cell, number_format in formats:
        book.active[cell].number_format = number_format
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def ods(rows, merged=(), ending="", manifest=""):
    spans = {first: last[0] - first[0] + 1 for first, last in merged}
    content = ""
    for top, row in enumerate(rows):
        content += "<table:table-row>"
        for left, cell in enumerate(row):
            tag = f'table:table-cell table:number-rows-spanned="{spans.get((top, left), 1)}"'
            if cell is None:
                content += "<table:covered-table-cell/>"
            elif isinstance(cell, str):
                content += f'<{tag} office:value-type="string"><text:p>{cell}</text:p></table:table-cell>'
            else:
                content += f'<{tag} office:value-type="float" office:value="{cell}"></table:table-cell>'
        content += '<table:table-cell table:number-columns-repeated="16000"/></table:table-row>'
    sheet = f'<table:table table:name="Pots">{content}{ending}</table:table>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f"<manifest:manifest>{manifest}</manifest:manifest>",
            "content.xml": f"<office:document-content>{sheet}</office:document-content>",
        }
    )


def record(record_type, body=b""):
    start = [record_type] if record_type < 128 else [record_type % 128 + 128, record_type // 128]
    return bytes([*start, len(body)]) + body


def wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def xlsb(rows, merged=(), step=1):
    sheet = record(129) + record(148, struct.pack("<4I", 0, len(rows) - 1, 0, len(rows[0]) - 1)) + record(145)
    for top, row in enumerate(rows):
        sheet += record(0, struct.pack("<I13x", top * step))
        for left, cell in enumerate(row):
            place = struct.pack("<I4x", left * step)
            if isinstance(cell, str):
                sheet += record(6, place + wide(cell))
            elif cell is not None:
                sheet += record(5, place + struct.pack("<d", cell))
    sheet += record(146)
    for (top, left), (bottom, right) in merged:
        sheet += record(176, struct.pack("<4I", top, bottom, left, right))
    book = record(156, struct.pack("<2I", 0, 1) + wide("rId1") + wide("Pots"))
    links = '<Relationships><Relationship Id="rId1" Type="{}" Target="{}"/></Relationships>'
    types = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
    return zipped(
        {
            "_rels/.rels": links.format(types + "officeDocument", "xl/workbook.bin"),
            "xl/workbook.bin": record(131) + record(143) + book + record(144) + record(157) + record(132),
            "xl/_rels/workbook.bin.rels": links.format(types + "worksheet", "worksheets/sheet1.bin"),
            "xl/worksheets/sheet1.bin": sheet + record(130),
        }
    )
