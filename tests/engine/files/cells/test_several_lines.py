"""Headers, records and cells that take several lines, and the ways of quoting a cell."""

import csv
import io
import random

import pytest

from engine.errors import InputError
from tests.engine.files.support import BODY, CLEAN, VALUES, numbers, read

FOUR = "1.5,2.5,3.5,4.5\n2.5,1.5,0.5,7.5\n3.5,5.5,1.5,2.5\n4.5,0.5,2.5,1.5\n"


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("box,,,y\nw,h,d,\n", ["w", "h", "d", "y"]),
        ("age,box,,y\n,w,h,\n", ["age", "w", "h", "y"]),
        ("age,box,,y\n,width,depth,\nyears,cm,cm,-\n", ["age", "width", "depth", "y"]),
        ("y,box,,\n,w,h,d\n", ["y", "w", "h", "d"]),
        ("Survey\n\nA,,B,\nx,y,x,y\n", ["A x", "A y", "B x", "B y"]),
        ("A,A,B,B\nx,y,x,y\n", ["A x", "A y", "B x", "B y"]),
        ("in,,,y\nA,,B,\nu,v,u,\n", ["A u", "v", "B u", "y"]),
        ("GDP,,Pop,\n2010,2020,2010,2020\n", ["GDP 2010", "GDP 2020", "Pop 2010", "Pop 2020"]),
        ("Survey,,,\n,a,b,y\n", ["column 1", "a", "b", "y"]),
        ("Source:,Census,,\n,a,b,y\n", ["column 1", "a", "b", "y"]),
        ("a,b,c,y\n,kg,cm,\n", ["a", "b", "c", "y"]),
    ],
)
def test_a_header_of_several_rows(header, names):
    table = read(header + FOUR)
    assert list(numbers(table)) == names
    assert table.columns[3].numbers.tolist() == [4.5, 7.5, 2.5, 1.5]


def test_a_joined_header_is_not_reported_as_skipped():
    assert read("box,,,y\nw,h,d,\n" + FOUR).notes == ("Read lines 1 to 2 as one header: w, h, d and y.",)


def wrapped(widths, separator=" ", indent="", records=7):
    generator = random.Random(0)
    rows = [[generator.randrange(1, 5000) / 4 for _ in range(sum(widths))] for _ in range(records)]
    lines = []
    for row in rows:
        cells = map(str, row)
        for place, width in enumerate(widths):
            lines.append((indent if place else "") + separator.join(next(cells) for _ in range(width)))
    return "\n".join(lines) + "\n", [list(column) for column in zip(*rows, strict=True)]


@pytest.mark.parametrize(
    ("widths", "separator", "indent"),
    [((11, 3), " ", ""), ((4, 4, 1), " ", " "), ((1, 4), " ", ""), ((3, 2), ",", ""), ((3, 3), " ", "   ")],
)
@pytest.mark.parametrize("records", [4, 150])
@pytest.mark.parametrize("above", ["", "Prices of houses in the towns around here\nby 2 authors\n\n"])
def test_wrapped_records_are_joined(widths, separator, indent, records, above):
    text, columns = wrapped(widths, separator, indent, records)
    table = read(above + text)
    assert list(numbers(table).values()) == columns
    assert f"every {len(widths)} lines" in table.notes[0]


@pytest.mark.parametrize("header", ["a b c\nd y\n", "a b c d y\n"])
def test_wrapped_records_keep_their_names(header):
    text, columns = wrapped((3, 2))
    assert numbers(read(header + text)) == dict(zip("abcdy", columns, strict=True))


@pytest.mark.parametrize(("ending", "message"), [("1 2 3\n", "stops at line 301"), ("1 2\n", "line 301: 2")])
def test_a_broken_record_is_refused(ending, message):
    with pytest.raises(InputError, match=message):
        read(wrapped((3, 2), records=150)[0] + ending)


@pytest.mark.parametrize(
    "text", ["a,b,c\n" + "1,2,3\n4,5\n" * 5, "1,2,3\n4,5,\n" * 5, "-1.5 2\n 1.25 3\n" * 5]
)
def test_rows_that_only_alternate_are_not_joined(text):
    assert len(read(text)) == 10


@pytest.mark.parametrize("quote", "\"'")
@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize("quoting", [csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
def test_quoted_cells_may_hold_anything(quote, separator, quoting):
    remarks = ["see\n# 1, 2; 3\n% more", "it's 5\" wide", "a;b;c;d\n// e,f,g,h", "x\n\ny"]
    header = ["size\n% of all", "rooms; all, told", "price", "remark"]
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=separator, quotechar=quote, quoting=quoting)
    writer.writerows([header, *zip(*VALUES.values(), remarks, strict=True)])
    table = read("# it's \"odd\n" + stream.getvalue())
    assert [column.name for column in table.columns] == ["size % of all", *header[1:]]
    assert list(numbers(table).values()) == list(VALUES.values())
    assert table.columns[3].words.tolist() == remarks
    assert table.notes == ("Skipped 1 comment.",)


def test_apostrophes_are_no_quotes():
    names = ["'t Hart", "'s Gravesande", "Jones'", "say 'hi' now"]
    table = read("name,y\n" + "".join(f"{name},{index}\n" for index, name in enumerate(names)))
    assert table.columns[0].words.tolist() == names


@pytest.mark.parametrize(
    "text", ["".join(f'"{line}";;\n' for line in CLEAN.split()), '"size,""rooms"",price"\n' + BODY]
)
def test_lines_that_were_saved_as_one_cell(text):
    assert numbers(read(text)) == VALUES


def test_one_quoted_column_of_decimal_commas_stays_one():
    assert numbers(read('"1,5"\n"2,5"\n"3,25"\n')) == {"column 1": [1.5, 2.5, 3.25]}
