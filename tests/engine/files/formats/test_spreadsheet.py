import io
import zipfile

import openpyxl
import pytest

from engine.errors import InputError
from tests.engine.files.formats.workbooks import ods, xlsb, xlsx, zipped
from tests.engine.files.support import numbers, read

ROWS = [["dose", "box", None, "y"], [None, "w", "h", None]]
ROWS += [[10, 1.5, 2, 3], [None, 2.5, 1, 4], [None, 0.5, 7, 2], [20, 1.234, 3, 9], [None, 4.5, None, 1]]
MERGED = [((0, 0), (1, 0)), ((0, 1), (0, 2)), ((0, 3), (1, 3)), ((2, 0), (4, 0)), ((5, 0), (6, 0))]


@pytest.mark.parametrize("save", [xlsx, ods, xlsb])
def test_merged_cells_fill_their_rows_and_no_others(save):
    table = read(save(ROWS, MERGED))
    assert list(numbers(table)) == ["dose", "w", "h", "y"]
    assert numbers(table)["dose"] == [10, 10, 10, 20, 20]
    assert numbers(table)["w"] == [1.5, 2.5, 0.5, 1.234, 4.5]
    assert table.columns[2].missing().tolist() == [False, False, False, False, True]
    assert "4 merged cells" in table.notes[0]


def test_empty_rows_at_the_end_of_an_ods_sheet_do_not_count():
    empty = '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>'
    assert len(read(ods(ROWS, ending=empty), rows=5, columns=4, cells=20)) == 5


def test_cells_far_apart_are_refused_before_they_are_allocated():
    block = (
        '<table:table-row table:number-rows-repeated="1000000"><table:table-cell office:value-type="float" '
        'office:value="1" table:number-columns-repeated="4000"/></table:table-row>'
    )
    for content in (ods(ROWS, ending=block), xlsb(ROWS, step=1500)):
        with pytest.raises(InputError, match=r"cells in mine\.csv: the limit"):
            read(content, cells=1_000_000)


@pytest.mark.parametrize(("value", "number_format"), [(1.7e9, "[h]:mm:ss"), (-1.7e12, "yyyy-mm-dd")])
def test_an_invalid_date_is_reported_with_its_row(value, number_format, capfd):
    with pytest.raises(InputError, match="sheet 'Pots', row 3: a cell is formatted as a date"):
        read(xlsx([["a", "b"], [1, 2], [3, value]], formats=[("B3", number_format)]))
    assert capfd.readouterr().err == ""


def test_an_error_cell_is_a_missing_value():
    stream = xlsx([["a", "b"], [1, 2], [3, "#REF!"], [4, 5]])
    with zipfile.ZipFile(io.BytesIO(stream)) as archive:
        members = {name: archive.read(name).replace(b"#REF!", b"#SPILL!") for name in archive.namelist()}
    assert read(zipped(members)).columns[1].missing().tolist() == [False, True, False]


@pytest.mark.parametrize(
    "content",
    [
        b"\xd0\xcf\x11\xe0" + bytes(1020) + "EncryptedPackage".encode("utf-16-le"),
        b"\xd0\xcf\x11\xe0" + bytes(508) + b"\x09\x08\x10\x00\x00\x06\x05\x00" + bytes(12) + b"\x2f\x00",
        ods(ROWS, manifest="<manifest:encryption-data/>"),
    ],
    ids=["xlsx", "xls", "ods"],
)
def test_an_encrypted_workbook_is_refused(content):
    with pytest.raises(InputError, match="with a password"):
        read(content)


def test_a_merged_cell_never_overwrites_a_value():
    table = read(ods(ROWS, [((2, 0), (6, 0)), ((5, 0), (9, 0))]))
    assert numbers(table)["dose"] == [10, 10, 10, 20, 20]


def test_empty_rows_above_a_distant_cell_do_not_count():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet["A2"], sheet["B2"], sheet["C2"] = "site", "x", "y"
    for row in range(5, 35):
        sheet.cell(row, 2, row), sheet.cell(row, 3, "oops" if row == 20 else row**2)
    sheet["A5"] = "north"
    sheet.merge_cells("A5:A34")
    sheet["Z1048576"] = " "
    stream = io.BytesIO()
    book.save(stream)
    site, x, y = read(stream.getvalue(), rows=1000).columns
    assert x.numbers.tolist() == list(range(5, 35))
    assert set(site.words.tolist()) == {"north"}
    assert "(line 20)" in y.notes[0]
